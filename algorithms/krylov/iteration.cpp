#include "algorithms/krylov/iteration.hpp"

#include <numeric>

#include <tegula/error.hpp>

#include "algorithms/krylov/missed_values.hpp"
#include "algorithms/krylov/tuning.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
Operator<T> scaled_operator(Graph& graph, Operator<T> a, int exponent) {
  if (exponent == 0) return a;
  return [&graph, unscaled = std::move(a), exponent](const Tiled<T>& x, const Tiled<T>& y) {
    const auto count = static_cast<std::size_t>(x.cols());
    const Tiled<T> halfway = clone(graph, x);
    scale(graph, halfway, {}, Exponents(count, exponent / 2));
    unscaled(halfway, y);
    scale(graph, y, {}, Exponents(count, exponent - (exponent / 2)));
  };
}

// A small matrix has room for only narrow blocks.
template <Scalar T>
KrylovIteration<T>::KrylovIteration(const Call& call, const KrylovRequest& request)
    : request_(request),
      unit_(tuning::krylov_unit<T>(call.schedule())),
      width_(std::max(request.starts, std::clamp<Index>(std::min(request.shape.rows, request.shape.cols) / 32, 1,
                                                        tuning::krylov_block(unit_, request.wanted)))),
      widest_((2 * width_) + request.wanted),
      most_(std::min(request.shape.rows, request.shape.cols) * 3 / 4),
      budget_(call.schedule(), request.costs, unit_, request.wanted, width_, most_, request.asked) {}

template <Scalar T>
bool KrylovIteration<T>::is_worth_trying() const {
  return request_.wanted > 0 && request_.wanted + (3 * width_) <= most_ && budget_.is_worth_trying();
}

template <Scalar T>
std::optional<RitzPairs<T>> KrylovIteration<T>::run(KrylovProcess<T>& process, const Tiled<T>& start,
                                                    const Norms& sizes) {
  const auto seed = static_cast<std::uint64_t>(Digest().add(sizes).value());
  process.call().stage("krylov");
  try {
    if (!start.empty()) process.widen(start);
    if (start.cols() < width_) process.widen(process.basis().random_block(width_ - start.cols(), seed));
    return iterate(process, seed);
  } catch (const NumericalError&) {
    return std::nullopt;
  }
}

// A block finds no more copies of a value than it has columns, and none that its start is orthogonal to. So once a
// value is known to be missed, the block is widened, and nothing is tested again until the value has shown itself.
template <Scalar T>
std::optional<RitzPairs<T>> KrylovIteration<T>::iterate(KrylovProcess<T>& process, std::uint64_t seed) {
  const Index wanted = request_.wanted;
  const double rounding = tuning::krylov_tolerance<T>(std::max(request_.shape.rows, request_.shape.cols));
  const double tolerance = std::max(request_.tolerance.value_or(0), rounding);
  const double tie = std::max(2 * tolerance, tuning::tie_in_tolerances * rounding);
  double sum_with_a_miss = -HUGE_VAL;

  for (Index steps = ((wanted - 1) / width_) + (request_.starts > 0 ? 1 : 2); steps > 0;) {
    for (; steps > 0; --steps) {
      if (!budget_.spend(process.w().cols(), process.size())) return std::nullopt;
      process.step();
    }
    const RitzPairs<T> all = process.rayleigh_ritz();
    const double norm = std::max(all.values.front(), -all.values.back());
    const double residual = std::ranges::max(
        norms(process.graph(), process.couplings(all).col_range(0, wanted), NormKind::euclidean, Axis::columns).get());
    const double sum = std::accumulate(all.values.begin(), all.values.begin() + wanted, 0.0);

    if (residual <= tolerance * norm && sum > sum_with_a_miss) {
      const Missed missed = values_missed(process, all, all.values.begin()[wanted - 1] + (tie * norm), unit_,
                                          seed = scramble(seed), [&] { return budget_.spend(unit_, process.size()); });
      if (missed == Missed::none) {
        RitzPairs<T> pairs = process.form(all, wanted);
        if (!budget_.spend(wanted, process.size()) || std::ranges::max(process.residuals(pairs)) > tie * norm)
          return std::nullopt;
        return pairs;
      }
      const Index more = std::min(process.w().cols(), widest_ - process.w().cols());
      if (missed == Missed::unknown || more == 0 || process.basis().size() + more > most_) return std::nullopt;
      process.widen(process.basis().random_block(more, seed = scramble(seed)));
      sum_with_a_miss = sum + (tie * norm / 2);
    }
    steps = budget_.steps_to_take(process.w().cols(), process.size(), residual / (tolerance * norm));
  }
  return std::nullopt;
}

#define INSTANTIATE(T)               \
  template class KrylovIteration<T>; \
  template Operator<T> scaled_operator<T>(Graph&, Operator<T>, int);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
