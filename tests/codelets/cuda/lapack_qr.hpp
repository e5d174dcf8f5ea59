// LAPACK's Householder factorizations, as the oracle for their representation.
#pragma once

#include <complex>
#include <tuple>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapack.h>

#include "tests/codelets/cuda/dense.hpp"

namespace tegula::cuda_test {

template <Scalar T>
struct Factored {
  Dense<T> packed;   ///< V and R.
  Dense<T> scalars;  ///< The T of a panel, or the tau of leaves.
};

template <Scalar T, class... Routines>
auto* routine_for(Routines*... in_order_of_type) {
  return std::get<static_cast<std::size_t>(type_of<T>)>(std::tuple{in_order_of_type...});
}

/// Factors the top `rows` of `a`, and returns T.
template <Scalar T>
Dense<T> factor_top(Dense<T>& a, Index rows) {
  const auto m = static_cast<lapack_int>(rows);
  const auto n = static_cast<lapack_int>(a.cols);
  const auto ld = static_cast<lapack_int>(a.rows);
  const lapack_int k = std::min(m, n);
  Dense<T> t(k, k);
  Dense<T> work(k, n);
  lapack_int info = 0;
  const auto geqrt = routine_for<T>(LAPACK_sgeqrt, LAPACK_dgeqrt, LAPACK_cgeqrt, LAPACK_zgeqrt);
  if (k > 0) geqrt(&m, &n, &k, a.entries.data(), &ld, t.entries.data(), &k, work.entries.data(), &info);
  return triangle(t, Uplo::upper);
}

/// Folds `rows` of `a` from `top` on into the R at its top, and returns T.
template <Scalar T>
Dense<T> fold_into_r(Dense<T>& a, Index top, Index rows) {
  const auto m = static_cast<lapack_int>(rows);
  const auto n = static_cast<lapack_int>(a.cols);
  const auto ld = static_cast<lapack_int>(a.rows);
  const lapack_int trapezoid = 0;
  Dense<T> t(n, n);
  Dense<T> work(n, n);
  lapack_int info = 0;
  const auto tpqrt = routine_for<T>(LAPACK_stpqrt, LAPACK_dtpqrt, LAPACK_ctpqrt, LAPACK_ztpqrt);
  if (n > 0) {
    tpqrt(&m, &n, &trapezoid, &n, a.entries.data(), &ld, &a(top, 0), &ld, t.entries.data(), &n, work.entries.data(),
          &info);
  }
  return t;
}

template <Scalar T>
Factored<T> lapack_geqrt(Dense<T> a) {
  const Dense<T> t = factor_top(a, a.rows);
  return {a, t};
}

template <Scalar T>
Factored<T> lapack_leaves(Dense<T> a, Index leaf_rows) {
  Dense<T> tau(std::min(a.rows, a.cols), (a.rows + leaf_rows - 1) / leaf_rows);
  for (Index leaf = 0; leaf < tau.cols; ++leaf) {
    const Index top = leaf * leaf_rows;
    const Index rows = std::min(leaf_rows, a.rows - top);
    const Dense<T> t = leaf == 0 ? factor_top(a, rows) : fold_into_r(a, top, rows);
    for (Index j = 0; j < tau.rows; ++j) tau(j, leaf) = t(j, j);
  }
  return {a, tau};
}

}  // namespace tegula::cuda_test
