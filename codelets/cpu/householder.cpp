#include "codelets/cpu/householder.hpp"

#include <vector>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/simd.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// Up to this width one reflector at a time is faster than halving the panel.
constexpr Index narrow_panel = 32;

/// Q - S = L U in place. Each sign is chosen against its pivot, so no pivot is smaller than one in modulus.
template <Scalar T>
void factor_with_signs(Block<T> q, Real<T>* signs) {
  if (q.cols == 1) {
    *signs = std::real(q(0, 0)) < 0 ? 1 : -1;
    q(0, 0) -= *signs;
    return;
  }
  const Index n1 = q.cols / 2;
  const Index n2 = q.cols - n1;
  const Block<T> q11 = q.block(0, 0, n1, n1);
  const Block<T> q12 = q.block(0, n1, n1, n2);
  const Block<T> q21 = q.block(n1, 0, n2, n1);
  const Block<T> q22 = q.block(n1, n1, n2, n2);
  factor_with_signs(q11, signs);
  trsm(Side::left, Uplo::lower, Op::none, Diagonal::unit, q11, q12);
  trsm(Side::right, Uplo::upper, Op::none, Diagonal::stored, q11, q21);
  gemm(Op::none, Op::none, T{-1}, q21, q12, T{1}, q22);
  factor_with_signs(q22, signs + n1);
}

}  // namespace

// The recursion of Elmroth and Gustavson. Since V is explicit, all its products are plain GEMMs.
template <Scalar T>
void factor_panel(Block<T> v, Block<T> t, Block<T> r) {
  if (v.cols <= narrow_panel) return simd::factor_narrow_panel(v, t, r);

  const Index n1 = ((v.cols / 2) + narrow_panel - 1) / narrow_panel * narrow_panel;
  const Index n2 = v.cols - n1;
  const Block<T> left = v.col_range(0, n1);
  const Block<T> right = v.col_range(n1, n2);
  const Block<T> t11 = t.block(0, 0, n1, n1);
  const Block<T> t12 = t.block(0, n1, n1, n2);
  const Block<T> t22 = t.block(n1, n1, n2, n2);

  factor_panel(left, t11, r.block(0, 0, n1, n1));
  gemm(Op::adjoint, Op::none, T{1}, left, right, T{0}, t12);
  trmm(Side::left, Uplo::upper, Op::adjoint, Diagonal::stored, t11, t12);
  gemm(Op::none, Op::none, T{-1}, left, t12, T{1}, right);
  copy<T>({}, right.row_range(0, n1), r.block(0, n1, n1, n2));
  for (const Block<T>& zeros : {right.row_range(0, n1), t.block(n1, 0, n2, n1), r.block(n1, 0, n2, n1)})
    fill(T{0}, T{0}, 0, zeros);

  const Block<T> v2 = right.row_range(n1, v.rows - n1);
  factor_panel(v2, t22, r.block(n1, n1, n2, n2));
  gemm(Op::adjoint, Op::none, T{1}, left.row_range(n1, v2.rows), v2, T{0}, t12);
  trmm(Side::left, Uplo::upper, Op::none, Diagonal::stored, t11, t12, T{-1});
  trmm(Side::right, Uplo::upper, Op::none, Diagonal::stored, t22, t12);
}

template <Scalar T>
void reconstruct_reflectors(Block<T> q, Block<T> r, Block<T> t) {
  std::vector<Real<T>> storage(static_cast<std::size_t>(q.cols));
  Real<T>* const signs = storage.data();
  factor_with_signs(q, signs);
  for (Index j = 0; j < q.cols; ++j) {
    for (Index i = 0; i < q.rows; ++i) {
      t(i, j) = i <= j ? -signs[j] * q(i, j) : T{};
      if (i <= j) r(i, j) *= signs[i];
    }
  }
  trsm(Side::right, Uplo::lower, Op::adjoint, Diagonal::unit, q, t);
}

#define INSTANTIATE(T)                                         \
  template void factor_panel<T>(Block<T>, Block<T>, Block<T>); \
  template void reconstruct_reflectors<T>(Block<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
