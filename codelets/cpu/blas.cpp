#include "codelets/cpu/blas.hpp"

#include <cblas.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <vector>

#include "codelets/cpu/binding.hpp"
#include "codelets/cpu/direct.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/gemv.hpp"
#include "codelets/cpu/tiny_factor.hpp"

namespace tegula::detail::cpu {
namespace {

/// CBLAS takes real scalars by value and complex ones by address.
template <Scalar T>
auto pass(const T& x) {
  if constexpr (is_complex<T>) {
    return &x;
  } else {
    return x;
  }
}

CBLAS_TRANSPOSE code(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}

CBLAS_UPLO code(Uplo uplo) { return uplo == Uplo::lower ? CblasLower : CblasUpper; }

/// Our kernels, if their products are the fastest for any shape.
template <Scalar T>
const DirectKernels<T>* own_products() {
  const DirectKernels<T>* const own = direct<T>();
  return own != nullptr && own->always_faster ? own : nullptr;
}

template <Scalar T>
void triangular(bool inverse, Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b, T alpha) {
  if (b.rows == 0 || b.cols == 0) return;
  if (side == Side::left && b.cols <= 2 && alpha == T{1}) {
    for (Index j = 0; j < b.cols; ++j) apply_triangle_to_column<T>(inverse, uplo, op, diagonal, a, b.col_range(j, 1));
    return;
  }
  if (side == Side::left && !inverse && diagonal == Diagonal::stored && is_tiny_factor({b.rows, b.rows}, b.cols)) {
    std::array<T, tiny_order * tiny_order> entries{};
    const Block<T> whole{entries.data(), b.rows, b.rows, b.rows};
    copy<T>({.part = {uplo == Uplo::lower ? Part::Kind::lower : Part::Kind::upper}}, a, whole);
    return multiply_by_tiny<T>(alpha, op, whole, b, 0, b);
  }
  if (const DirectKernels<T>* const own = direct<T>()) {
    const Uplo half = (uplo == Uplo::lower) == (op == Op::none) ? Uplo::lower : Uplo::upper;
    return own->apply_triangle(inverse, side, half, diagonal, alpha, Strided<T>::of(op, a), b);
  }
  const CBLAS_DIAG unit = diagonal == Diagonal::unit ? CblasUnit : CblasNonUnit;
  const auto routine = inverse ? pick<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)
                               : pick<T>(cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm);
  routine(CblasColMajor, side == Side::left ? CblasLeft : CblasRight, code(uplo), code(op), unit, narrow(b.rows),
          narrow(b.cols), pass(alpha), a.data, narrow(a.ld), b.data, narrow(b.ld));
}

/// `gemm` for a few columns, where packing A would cost more than using it.
template <Scalar T>
void multiply_columns(Op op, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c) {
  const auto scale = [](T factor, ConstBlock<T> from, Block<T> to) {
    for (Index j = 0; j < to.cols; ++j)
      std::transform(&from(0, j), &from(0, j) + to.rows, &to(0, j), [factor](T x) { return factor * x; });
  };
  if (beta != T{0} && beta != T{1}) scale(beta, c, c);
  const GemvSettings settings{
      .across = op != Op::none, .conjugate = op == Op::adjoint, .fresh = beta == T{0}, .subtract = alpha == T{-1}};
  if (alpha == T{1} || alpha == T{-1}) return gemv<T>(settings, a, b, c);
  std::vector<T> entries(static_cast<std::size_t>(b.rows * b.cols));
  const Block<T> scaled{entries.data(), b.rows, b.cols, b.rows};
  scale(alpha, b, scaled);
  gemv<T>(settings, a, scaled, c);
}

template <Scalar T>
void make_diagonal_real(Block<T> c) {
  for (Index j = 0; j < c.rows && is_complex<T>; ++j) c(j, j) = std::real(c(j, j));
}

}  // namespace

template <Scalar T>
void gemm(Op op_a, Op op_b, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c) {
  if (c.rows == 0 || c.cols == 0) return;
  const Index depth = op_a == Op::none ? a.cols : a.rows;
  if (c.cols <= 3 && op_b == Op::none && depth > 0) return multiply_columns(op_a, alpha, a, b, beta, c);
  if (op_b == Op::none && is_tiny_factor({c.rows, depth}, c.cols))
    return multiply_by_tiny<T>(alpha, op_a, a, b, beta, c);
  const bool projects = !is_complex<T> && op_a != Op::none && op_b == Op::none && c.rows <= 192;
  if (const DirectKernels<T>* const own = projects ? direct<T>() : own_products<T>())
    return own->multiply(alpha, op_a, a, Strided<T>::of(op_b, b), beta, {}, c);
  pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
      CblasColMajor, code(op_a), code(op_b), narrow(c.rows), narrow(c.cols), narrow(depth), pass(alpha), a.data,
      narrow(a.ld), b.data, narrow(b.ld), pass(beta), c.data, narrow(c.ld));
}

template <Scalar T>
void thin_products(ConstBlock<T> a, ConstBlock<T> x, Block<T> y, ConstBlock<T> u, Block<T> z) {
  if (const DirectKernels<T>* const own = direct<T>()) return own->thin_products(a, x, y, u, z);
  gemm<T>(Op::none, Op::none, 1, a, x, 1, y);
  gemm<T>(Op::adjoint, Op::none, 1, a, u, 1, z);
}

template <Scalar T>
void herk(Uplo uplo, Op op, ConstBlock<T> a, Block<T> c) {
  if (c.rows == 0) return;
  if (const DirectKernels<T>* const own = own_products<T>()) {
    const Part part{uplo == Uplo::lower ? Part::Kind::lower : Part::Kind::upper};
    own->multiply(-1, op, a, Strided<T>::of(op == Op::none ? Op::adjoint : Op::none, a), 1, part, c);
    return make_diagonal_real(c);
  }
  pick<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk)(CblasColMajor, code(uplo), code(op), narrow(c.rows),
                                                              narrow(op == Op::none ? a.cols : a.rows), -1, a.data,
                                                              narrow(a.ld), 1, c.data, narrow(c.ld));
}

template <Scalar T>
void her2k(ConstBlock<T> a, ConstBlock<T> b, Block<T> c) {
  if (c.rows == 0) return;
  const T alpha = -1;
  if (const DirectKernels<T>* const own = own_products<T>()) {
    own->multiply(alpha, Op::none, a, Strided<T>::of(Op::adjoint, b), 1, {Part::Kind::lower}, c);
    own->multiply(alpha, Op::none, b, Strided<T>::of(Op::adjoint, a), 1, {Part::Kind::lower}, c);
    return make_diagonal_real(c);
  }
  pick<T>(cblas_ssyr2k, cblas_dsyr2k, cblas_cher2k, cblas_zher2k)(
      CblasColMajor, CblasLower, CblasNoTrans, narrow(c.rows), narrow(a.cols), pass(alpha), a.data, narrow(a.ld),
      b.data, narrow(b.ld), 1, c.data, narrow(c.ld));
}

template <Scalar T>
void hemm(T alpha, ConstBlock<T> b, ConstBlock<T> a, T beta, Block<T> c) {
  if (c.rows == 0 || c.cols == 0) return;
  pick<T>(cblas_ssymm, cblas_dsymm, cblas_chemm, cblas_zhemm)(CblasColMajor, CblasRight, CblasLower, narrow(c.rows),
                                                              narrow(c.cols), pass(alpha), a.data, narrow(a.ld), b.data,
                                                              narrow(b.ld), pass(beta), c.data, narrow(c.ld));
}

template <Scalar T>
Index iamax(ConstBlock<T> x) {
  const auto row = pick<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax)(narrow(x.rows), x.data, 1);
  return std::clamp<Index>(static_cast<Index>(row), 0, x.rows - 1);  // Among NaNs a BLAS may find none.
}

template <Scalar T>
Index update_column(ConstBlock<T> l, ConstBlock<T> u, Block<T> x) {
  if (const DirectKernels<T>* const own = direct<T>()) return own->update_column(l, u.data, x.data);
  if (l.cols > 0) gemm<T>(Op::none, Op::none, -1, l, u, 1, x);
  return iamax<T>(x);
}

template <Scalar T>
void trsm(Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b) {
  triangular(true, side, uplo, op, diagonal, a, b, T{1});
}

template <Scalar T>
void trmm(Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b, T alpha) {
  triangular(false, side, uplo, op, diagonal, a, b, alpha);
}

std::string blas_version() {
  const auto describe = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_config"));
  return describe == nullptr ? "a BLAS other than OpenBLAS" : describe();
}

#define INSTANTIATE(T)                                                                             \
  template void gemm<T>(Op, Op, T, ConstBlock<T>, ConstBlock<T>, T, Block<T>);                     \
  template void thin_products<T>(ConstBlock<T>, ConstBlock<T>, Block<T>, ConstBlock<T>, Block<T>); \
  template void herk<T>(Uplo, Op, ConstBlock<T>, Block<T>);                                        \
  template void her2k<T>(ConstBlock<T>, ConstBlock<T>, Block<T>);                                  \
  template void hemm<T>(T, ConstBlock<T>, ConstBlock<T>, T, Block<T>);                             \
  template Index iamax<T>(ConstBlock<T>);                                                          \
  template Index update_column<T>(ConstBlock<T>, ConstBlock<T>, Block<T>);                         \
  template void trsm<T>(Side, Uplo, Op, Diagonal, ConstBlock<T>, Block<T>);                        \
  template void trmm<T>(Side, Uplo, Op, Diagonal, ConstBlock<T>, Block<T>, T);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
