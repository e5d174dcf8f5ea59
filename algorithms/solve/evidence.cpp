#include "algorithms/solve/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "algorithms/solve/condition.hpp"

namespace tegula::detail {
namespace {

/// Factors that are singular to working precision can miss an error that leaves every equation true to its rounding. So
/// their X counts only within the bounds that are known.
template <Scalar T>
void discard_contradictions(Graph& graph, const Refined<T>& known, Refined<T>& now) {
  const Tiled<T> difference = allocate<T>(graph, known.x.tiling());
  copy(graph, now.x, difference);
  add<T>(graph, known.x, difference, -1);
  const Future<Norms> gaps = norms(graph, difference, NormKind::largest, Axis::columns, {}, 0);
  const Norms sizes = norms(graph, known.x, NormKind::largest, Axis::columns).get();
  for (std::size_t j = 0; const double gap : gaps.get()) {
    const Accuracy& before = known.columns[j];
    if (before.state != Accuracy::State::stalled &&
        gap > 4 * (before.error_bound + now.columns[j].error_bound) * sizes[j])
      now.columns[j] = {};
    ++j;
  }
}

}  // namespace

template <Scalar T>
bool Evidence<T>::is_solved() const {
  return best && std::ranges::all_of(best->columns, &Accuracy::is_accurate);
}

template <Scalar T>
bool Evidence<T>::has_settled() const {
  return best && std::ranges::count(best->columns, Accuracy::State::stalled, &Accuracy::state) == 0;
}

template <Scalar T>
double Evidence<T>::least_rcond() const {
  return options_.rank_tolerance.value_or(system_->is_square()
                                              ? least_singular_tolerance(system_->shape().rows, type_of<T>)
                                              : least_rank_tolerance(system_->shape(), type_of<T>));
}

template <Scalar T>
Reason Evidence<T>::test_rank(const Factorization<T>& factors) {
  const Refinement<T> refinement(*system_, factors);
  const bool far_enough = factors.rcond > least_rcond();
  if (far_enough && (factors.rcond > factors.noise || refinement.converges())) {
    full_rank = true;
    rcond = factors.rcond;
    return {};
  }
  if (!full_rank && !factors.lower_precision) rcond = std::max(rcond, factors.rcond);
  doubted_ = true;
  if (!zero_pivot) zero_pivot = factors.zero_pivot;
  // The caller's tolerance is for the equilibrated matrix.
  propose(factors, !far_enough && options_.rank_tolerance ? std::nullopt : refinement.best_scaling());
  return fmt::format("{} reciprocal condition number is about {:.2g}",
                     far_enough ? "refinement stalled, and the" : "the", factors.rcond);
}

template <Scalar T>
Reason Evidence<T>::refine(const Factorization<T>& factors) {
  const Refinement<T> refinement(*system_, factors);
  // One correction says nothing of an unknown that is the largest in the caller's units, and lost in those of the
  // factors.
  const bool hides_unknowns = spread(factors.cols + system_->scaling().cols) > std::numeric_limits<Real<T>>::digits;
  Refined<T> now = refinement.solve(options_.refine || doubted_ || hides_unknowns || factors.method == "mixed");
  const auto unsettled = std::exchange(now.unsettled, {});
  if (best && !(factors.rcond > factors.noise)) discard_contradictions(system_->graph(), *best, now);
  if (!best || std::ranges::all_of(now.columns, &Accuracy::is_accurate)) {
    best = now;
    method = factors.method;
  }
  const auto order = [](const Accuracy& a) {
    return std::tuple(a.state, std::max(a.error_bound, 64 * unit_roundoff<T>), a.backward_error);
  };
  for (Index j = 0; const Accuracy& column : now.columns) {
    if (Accuracy& kept = best->columns[static_cast<std::size_t>(j)]; order(column) < order(kept)) {
      copy(system_->graph(), now.x.col_range(j, j + 1), best->x.col_range(j, j + 1));
      kept = column;
      best->steps = now.steps;
      method = factors.method;
    }
    ++j;
  }
  if (is_solved()) return {};

  const bool all_unknowns = factors.unknowns == system_->all();
  propose(factors, all_unknowns && !unsettled.empty() ? refinement.scaling_for(unsettled) : std::nullopt);
  const Accuracy worst = std::ranges::max(now.columns, {}, order);
  return fmt::format("refinement stalled at an error bound of {:.2g} and a backward error of {:.2g}", worst.error_bound,
                     worst.backward_error);
}

template <Scalar T>
Reason Evidence<T>::test_and_refine(const Factorization<T>& factors) {
  const Reason reason = test_rank(factors);
  return reason.empty() ? refine(factors) : reason;
}

// Only the scaling of the rows changes any rounding error.
template <Scalar T>
void Evidence<T>::propose(const Factorization<T>& from, std::optional<Equilibration> scaling) {
  constexpr int few_bits = 4;
  const bool helps = scaling && (from.lower_precision || spread(scaling->rows + -from.rows) > few_bits);
  proposal = helps ? std::move(scaling) : std::nullopt;
}

#define INSTANTIATE(T) template class Evidence<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
