// Solves with one triangle of a factorization, where it lies. Each is a whole call, whose result goes into the view if
// there is one.
#pragma once

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/api/qr_state.hpp"

namespace tegula::detail {

template <Scalar T>
Matrix<T> solve_cholesky_l(const EliminationState<T>& state, const Region& b, const View<T>* x, Op op);

template <Scalar T>
Matrix<T> solve_lu_triangle(const EliminationState<T>& state, Uplo uplo, const Region& b, const View<T>* x, Op op);

template <Scalar T>
Matrix<T> solve_qr_r(const QrState<T>& state, const Region& b, const View<T>* x, Op op);

template <Scalar T>
Matrix<T> standard_form(const EliminationState<T>& state, const Region& a, Uplo uplo, const View<T>* out);

}  // namespace tegula::detail
