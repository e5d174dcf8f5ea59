#include "algorithms/solve/cholesky_factor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "algorithms/blas/products.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula::detail {

void refuse_indefinite(const Call& call, Index pivot) {
  throw NotPositiveDefinite(fmt::format("{}: {} is not positive definite: pivot {} (counting from 0) is not positive",
                                        call.routine(), call.factored, pivot),
                            pivot);
}

template <Scalar T>
CholeskyFactor<T>::CholeskyFactor(const Call& call, Uplo uplo, const Tiled<T>& packed, std::vector<T> pivots,
                                  Equilibration scaling)
    : TriangularFactors<T>(packed, std::move(scaling)), uplo_(uplo), pivots_(std::move(pivots)) {
  const auto failed = std::ranges::find_if(pivots_, [](T x) { return std::real(x) <= 0 || std::imag(x) != 0; });
  if (failed != pivots_.end()) refuse_indefinite(call, failed - pivots_.begin());
}

// L^-1 is lower triangular, and of a Hermitian inverse one triangle is enough.
template <Scalar T>
Tiled<T> CholeskyFactor<T>::inverse(Graph& graph) const {
  Tiled<T> x = allocate<T>(graph, this->packed().tiling());
  fill(graph, x, T{1});
  for (const Uplo which : {Uplo::lower, Uplo::upper})
    solve_triangular(graph, action(which, Op::none), this->packed(), x, triangle(Uplo::lower));
  mirror(graph, x, Uplo::lower);
  scale(graph, x, this->scaling().cols, this->scaling().rows);
  return x;
}

template <Scalar T>
PendingCholesky<T>::PendingCholesky(Graph& graph, Uplo uplo, const Tiled<T>& a, Precision precision)
    : PendingCholesky(graph, uplo, a,
                      factor_cholesky<T>(graph, {a, uplo == Uplo::lower ? Op::none : Op::adjoint}, precision)) {}

template <Scalar T>
PendingCholesky<T>::PendingCholesky(Graph& graph, Uplo uplo, const Tiled<T>& a, Future<std::optional<Index>> failed)
    : uplo_(uplo), a_(a), failed_(std::move(failed)), pivots_(diagonal(graph, a)) {}

template <Scalar T>
CholeskyFactor<T> PendingCholesky<T>::get(const Call& call, Equilibration scaling) const {
  if (const auto failed = failed_.get()) refuse_indefinite(call, *failed);
  return {call, uplo_, a_, pivots_.get(), std::move(scaling)};
}

#define INSTANTIATE(T)              \
  template class CholeskyFactor<T>; \
  template class PendingCholesky<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
