#include "algorithms/krylov/missed_values.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "algorithms/blas/products.hpp"
#include "algorithms/krylov/tuning.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/sums.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// The entries of V are uniform in (-1, 1). Those of u^H V then have densities under 1 / sqrt(2) (Ball, 1986), and a
/// ball of radius r in p dimensions has a volume under (r sqrt(2 pi e / p))^p.
double unlikely_overlap(Index probes) {
  const auto p = static_cast<double>(probes);
  return std::pow(tuning::chance_of_a_miss, 1 / p) * std::sqrt(p / (std::numbers::pi * std::numbers::e));
}

/// W E (mu - T)^-1 E^H. The terms of the values above mu are negative, so leaving them out errs on the safe side.
template <Scalar T>
Tiled<T> schur_term(const KrylovProcess<T>& process, const RitzPairs<T>& all, double bound) {
  Graph& graph = process.graph();
  std::vector<T> weights;
  for (const double value : all.values) {
    const double root = process.power() == 1 ? 1 : value / std::sqrt(bound + value);
    weights.push_back(static_cast<Real<T>>(value < bound ? root / std::sqrt(bound - value) : 0));
  }
  const Tiled<T> f = process.couplings(all);
  multiply_lines(graph, f, Axis::columns, weights);
  const Tiled<T> square = allocate<T>(graph, {f.rows(), f.rows()}, f.distribution());
  multiply<T>(graph, 1, {f}, {f, Op::adjoint}, 0, square);
  const Tiled<T> term = process.basis().block(f.rows());
  multiply<T>(graph, 1, {process.w()}, {square}, 0, term);
  return term;
}

/// Waits. Returns the length that V had, as one long vector.
template <Scalar T>
double normalize(Graph& graph, const Tiled<T>& v) {
  const Norms lengths = norms(graph, v, NormKind::euclidean, Axis::columns).get();
  const double length =
      std::accumulate(lengths.begin(), lengths.end(), 0.0, [](double a, double b) { return std::hypot(a, b); });
  if (length > 0) divide_columns(graph, v, std::vector(lengths.size(), static_cast<Real<T>>(length)));
  return length;
}

}  // namespace

// The roots of p are under mu as long as every polynomial so far is positive there.
template <Scalar T>
Missed values_missed(const KrylovProcess<T>& process, const RitzPairs<T>& all, double bound, Index probes,
                     std::uint64_t seed, const std::function<bool()>& may_multiply) {
  Graph& graph = process.graph();
  const KrylovBasis<T>& basis = process.basis();
  const Tiled<T> term = schur_term(process, all, bound);
  const double mu = std::pow(bound, process.power());

  Tiled<T> v = basis.random_block(probes, seed);
  basis.project_out(v, process.size());
  const double enough = normalize(graph, v) / unlikely_overlap(probes);
  Tiled<T> v_before;
  for (double p = 1, p_before = 0, beta = 0; p < enough;) {
    if (!may_multiply()) return Missed::unknown;
    const Tiled<T> z = process.apply(v);
    multiply<T>(graph, 1, {term}, {inner_products(graph, process.w(), v)}, 1, z);
    basis.project_out(z, process.size());
    const Sums sums = sums_of_columns(graph, &v, z).get();
    const double alpha = std::accumulate(sums.begin(), sums.end(), std::complex<double>()).real();
    const double rise = ((mu - alpha) * p) - (beta * p_before);
    if (!(rise > 0)) return std::isfinite(rise) ? Missed::some : Missed::unknown;

    add(graph, v, z, static_cast<Real<T>>(-alpha));
    if (beta > 0) add(graph, v_before, z, static_cast<Real<T>>(-beta));
    basis.project_out(z, process.size());
    beta = normalize(graph, z);
    p_before = std::exchange(p, beta > 0 ? rise / beta : enough);
    v_before = std::exchange(v, z);
  }
  return Missed::none;
}

#define INSTANTIATE(T)                                                                                         \
  template Missed values_missed<T>(const KrylovProcess<T>&, const RitzPairs<T>&, double, Index, std::uint64_t, \
                                   const std::function<bool()>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
