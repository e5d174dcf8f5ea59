#include "algorithms/eigh/decoupling.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "algorithms/blas/products.hpp"
#include "algorithms/eigh/tuning.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// V^H A U, in the order that costs less.
template <Scalar T>
Tiled<T> coupling_of(Graph& graph, const Tiled<T>& a, const Tiled<T>& u, const Tiled<T>& v) {
  const bool by_u = u.cols() <= v.cols();
  const Tiled<T> stretched = allocate_beside(graph, a, std::min(u.cols(), v.cols()));
  multiply<T>(graph, 1, {a}, {by_u ? u : v}, 0, stretched);
  const Tiled<T> coupling = allocate<T>(graph, {v.cols(), u.cols()}, a.distribution());
  multiply<T>(graph, 1, {by_u ? v : stretched, Op::adjoint}, {by_u ? stretched : u}, 0, coupling);
  return coupling;
}

/// One step. Returns the root of a bound on what the coupling added to the low values before it.
///
/// A turn by the angle t costs t^2 in orthogonality. The true angles are far under the root of epsilon, so a larger one
/// shows a value that is itself only rounding, and its vector is left as it is.
template <Scalar T>
double turn_apart(Graph& graph, const Tiled<T>& a, const Tiled<T>& u, std::span<const double> values,
                  const Tiled<T>& v) {
  using Limits = std::numeric_limits<Real<T>>;
  const Tiled<T> f = coupling_of(graph, a, u, v);
  const Norms lengths = norms(graph, f, NormKind::euclidean, Axis::columns).get();
  std::vector<Real<T>> divisors(values.size(), Limits::infinity());
  double excess = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const auto value = static_cast<Real<T>>(values[k]);
    if (lengths[k] >= std::sqrt(Limits::epsilon()) * std::abs(value)) continue;
    divisors[k] = value;
    excess = std::hypot(excess, lengths[k] / std::sqrt(std::abs(value)));
  }
  divide_columns(graph, f, divisors);
  multiply<T>(graph, -1, {u}, {f, Op::adjoint}, 1, v);
  multiply<T>(graph, 1, {v}, {f}, 1, u);
  return excess;
}

}  // namespace

template <Scalar T>
void decouple(Graph& graph, const Grading<T>& grading, const Tiled<T>& x, std::span<const double> values, Range low,
              const Tiled<T>& v) {
  const double negligible = std::sqrt(std::numeric_limits<Real<T>>::epsilon()) * std::sqrt(grading.floor);
  for (double before = HUGE_VAL;;) {
    double excess = 0;
    for (const Range side : {Range{0, low.begin}, Range{low.end, x.cols()}}) {
      if (side.size() == 0) continue;
      const std::span<const double> large(values.begin() + side.begin, values.begin() + side.end);
      excess = std::hypot(excess, turn_apart(graph, grading.a, x.col_range(side.begin, side.end), large, v));
    }
    if (excess <= negligible || excess * tuning::least_decoupling_gain >= std::exchange(before, excess)) return;
  }
}

#define INSTANTIATE(T)                                                                                  \
  template void decouple<T>(Graph&, const Grading<T>&, const Tiled<T>&, std::span<const double>, Range, \
                            const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
