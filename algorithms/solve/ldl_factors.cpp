#include "algorithms/solve/ldl_factors.hpp"

#include <cmath>
#include <limits>

#include "algorithms/blas/products.hpp"
#include "algorithms/ldl/block_diagonal.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/parts/permuted.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/digest.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

constexpr Index ldl_probes = 8;

template <Scalar T>
Tiled<T> probes_beside(Graph& graph, const Tiled<T>& l) {
  const Tiled<T> probes = allocate_beside(graph, l, ldl_probes);
  generate(graph, probes, uniform<T>(scramble(1)));
  return probes;
}

}  // namespace

// A pivot is z^H A z for a row z^H of L^-1, so it is lost if the errors in A are as large as that over |z|^2. They are
// about those of sums with the pivots for terms, or else those of A's own entries.
template <Scalar T>
LdlFactors<T> LdlFactors<T>::of_scaled(Call& call, const Tiled<T>& a, Op mirror, Equilibration scaling) {
  Graph& graph = call.graph();
  call.expect_work<T>(flops::cholesky(a.rows()));
  LdlPivots<T> pivots = factor_ldl(graph, a, mirror);
  if (a.empty()) return {a, {}, {}, mirror, std::move(scaling)};

  const Tiled<T> probes = probes_beside(graph, a);
  solve_triangular(graph, {Side::left, Uplo::lower, Op::none, Diagonal::unit}, a, probes);
  Norms lengths = norms(graph, probes, NormKind::euclidean, Axis::rows).get();
  const double mean_square = ldl_probes * (is_complex<T> ? 2.0 : 1.0) / 3;
  for (double& length : lengths) length = std::max(length / std::sqrt(mean_square), 1.0);
  const double terms =
      std::max(frobenius_norm(pivots.d), std::sqrt(static_cast<double>(a.rows())) * std::ranges::max(scaling.sizes));
  if (!std::isfinite(terms)) expect_stable(call, HUGE_VAL, a.rows());
  std::vector<int> signs = signs_of(pivots.d, mirror, lengths, 4 * unit_roundoff<T> * terms);
  return {a, std::move(pivots), std::move(signs), mirror, std::move(scaling)};
}

template <Scalar T>
LdlFactors<T> LdlFactors<T>::of(Call& call, const Tiled<T>& a, Op mirror) {
  return of_scaled(call, a, mirror, equilibrate_triangle(call.graph(), a));
}

template <Scalar T>
void LdlFactors<T>::keep(Graph& graph, const Tiled<T>& a) {
  const Part lower = triangle(Uplo::lower);
  scale(graph, a, this->scaling().rows, this->scaling().rows, lower);
  kept_ = clone(graph, a, {.part = lower});
  copy_permuted<T>(graph, {a}, {kept_}, {0, a.rows()}, {0, a.rows()},
                   {{true, mirror_ == Op::adjoint, {Part::Kind::strictly_upper}}});
}

// Another scaling makes pivots of entries that are tiny in A's own units, as the normal equations do. Refinement in the
// working precision then brings each equation's residual down to the rounding of its terms (Skeel, 1980).
template <Scalar T>
void LdlFactors<T>::substitute(Graph& graph, Op op, const Tiled<T>& c) const {
  constexpr int steps = 2;
  if (kept_.empty() || c.empty()) return TriangularFactors<T>::substitute(graph, op, c);
  const Tiled<T> b = clone(graph, c);
  TriangularFactors<T>::substitute(graph, op, c);
  for (int step = 0; step < steps; ++step) {
    const Tiled<T> r = clone(graph, b);
    multiply<T>(graph, -1, {kept_, op}, {c}, 1, r);
    TriangularFactors<T>::substitute(graph, op, r);
    add(graph, r, c);
  }
}

template <Scalar T>
Exponents LdlFactors<T>::sizes_of_unknowns(Graph& graph) const {
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const double largest = std::ranges::max(this->scaling().sizes);
  if (largest == 0) return {};
  LdlFactors regular = *this;
  regular.pivots_.d = at_least(d(), epsilon * epsilon * largest);
  const Tiled<T> x = probes_beside(graph, this->packed());
  regular.substitute(graph, Op::none, x);
  Norms sizes = largest_parts(graph, x, Axis::rows);
  const double most = std::ranges::max(sizes);
  if (std::isinf(most)) return {};
  for (double& size : sizes) size = std::max(size / most, epsilon * epsilon);
  return -normalising(sizes);
}

template <Scalar T>
Inertia LdlFactors<T>::inertia() const {
  return {std::ranges::count(signs_, 1), std::ranges::count(signs_, -1), std::ranges::count(signs_, 0)};
}

template <Scalar T>
std::optional<Index> LdlFactors<T>::zero_pivot() const {
  const auto zero = std::ranges::find(signs_, 0);
  return zero == signs_.end() ? std::nullopt : std::optional<Index>(zero - signs_.begin());
}

template <Scalar T>
LogDeterminant<T> LdlFactors<T>::log_determinant() const {
  if (zero_pivot()) return {0, -HUGE_VAL};
  LogDeterminant<T> product = this->product_of(factors_of_determinant(d(), mirror_), 1);
  if (mirror_ == Op::adjoint) product.sign = inertia().negative % 2 == 0 ? 1 : -1;
  return product;
}

template <Scalar T>
TriangularAction LdlFactors<T>::action(Uplo which, Op op) const {
  const Op of_upper = op == Op::none ? mirror_ : Op::none;
  return {Side::left, Uplo::lower, which == Uplo::lower ? op : of_upper, Diagonal::unit};
}

// U^H is L D, or its conjugate for a symmetric A.
template <Scalar T>
void LdlFactors<T>::apply(Graph& graph, bool inverse, Uplo which, Op op, const Tiled<T>& c) const {
  if (which == Uplo::lower) return TriangularFactors<T>::apply(graph, inverse, which, op, c);
  const bool conjugated = op != Op::none && mirror_ == Op::transpose;
  const Tiled<T> x = conjugated ? clone(graph, c, {.conjugate = true}) : c;
  const bool d_first = inverse == (op == Op::none);
  if (!d_first) TriangularFactors<T>::apply(graph, inverse, which, op, x);
  multiply_block_diagonal(graph, inverse ? inverted(d(), mirror_) : d(), mirror_, x);
  if (d_first) TriangularFactors<T>::apply(graph, inverse, which, op, x);
  if (conjugated) copy(graph, x, c, {.conjugate = true});
}

// L^-1 is lower triangular.
template <Scalar T>
Tiled<T> LdlFactors<T>::inverse(Graph& graph) const {
  Tiled<T> x = allocate<T>(graph, this->packed().tiling());
  fill(graph, x, T{1});
  if (!kept_.empty()) {
    this->solve(graph, Op::none, x);
    return x;
  }
  solve_triangular(graph, action(Uplo::lower, Op::none), this->packed(), x, triangle(Uplo::lower));
  apply(graph, true, Uplo::upper, Op::none, x);
  for (const Axis axis : {Axis::rows, Axis::columns}) permute(graph, axis, detail::inverse(permutation()), x);
  scale(graph, x, this->scaling().cols, this->scaling().rows);
  return x;
}

template <Scalar T>
double LdlFactors<T>::growth(Graph& /*graph*/, Index /*rows*/) const {
  double most = 0;
  for (const auto* entries : {&d().diagonal, &d().subdiagonal}) {
    for (const T x : *entries) most = std::max<double>(most, std::abs(x));
  }
  return std::max(1.0, most / std::ranges::max(this->scaling().sizes));
}

#define INSTANTIATE(T) template class LdlFactors<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
