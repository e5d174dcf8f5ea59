// QR and least squares.
#pragma once

#include "interop/scalapack/invocation.hpp"

namespace tegula::scalapack {

/// An entry of TAU lies beside its column of A, in every row of the grid.
template <Scalar T>
void geqrf(Invocation& call) {
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Operand a = call.matrix(m, n);
  T* const tau = call.pointer<T>();
  call.workspace<T>();
  call.run([&](const Context& context) {
    const std::vector<T> scalars = lapack::geqrf(a.view<T>(context));
    const Index first = a.first_col();
    a.across().for_each(first, first + std::ssize(scalars), [&](Index at, Index j) { tau[at] = scalars[j - first]; });
    return 0;
  });
}

template <Scalar T>
void ungqr(Invocation& call) {
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Size k = call.size("k");
  call.require(n <= m, n.position);
  call.require(k <= n, k.position);
  const Operand a = call.matrix(m, n);
  const T* const tau = call.pointer<T>();
  call.workspace<T>();
  call.run([&](const Context& context) {
    const Index first = a.first_col();
    const auto row = block_cyclic_view(context, tau, 1, first + k, 1, a.distribution());
    lapack::ungqr(a.view<T>(context), k == 0 ? std::vector<T>() : gather(row.block(0, first, 1, k)));
    return 0;
  });
}

/// With Q R for the tall one of A and A^H. The rows of B below a least-squares solution keep the residual's part of
/// Q^H B.
template <Scalar T>
void solve_by_qr(const Qr<T>& f, bool least_squares, const View<T>& b) {
  const Context context = b.context();
  Matrix<T> c(context, f.rows(), b.cols());
  const View<T> top = c.block(0, 0, f.cols(), b.cols());
  if (least_squares) {
    tegula::copy(b, c.view());
    f.apply_q(Side::left, Op::adjoint, c);
    solve_triangular_into(top, Uplo::upper, f.r(), top);
  } else {
    solve_triangular_into(top, Uplo::upper, f.r(), redistribute(b.block(0, 0, f.cols(), b.cols())),
                          {.op = Op::adjoint});
    f.apply_q(Side::left, Op::none, c);
  }
  tegula::copy(c, b);
}

/// The LQ form of a wide matrix is the adjoint of the QR form of its adjoint.
template <Scalar T>
void gels(Invocation& call) {
  const bool plain = call.letter(is_complex<T> ? "NC" : "NT") == 'N';
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Size nrhs = call.size("nrhs");
  const Operand a = call.matrix(m, n);
  const bool wide = m < n;
  const Operand b = call.matrix(wide ? n : m, nrhs);
  call.workspace<T>();
  call.run([&](const Context& context) {
    const View<T> factors = a.view<T>(context);
    const View<T> x = b.view<T>(context);
    Matrix<T> tall = wide ? adjoint(factors) : redistribute(factors);
    if (nrhs == 0 || norm(tall, Norm::max) == 0) {
      const Matrix<T> zeros(context, x.rows(), x.cols());
      call.commit();
      tegula::copy(zeros, x);
      return Index{0};
    }
    const auto f = qr(std::move(tall), {.method = QrMethod::householder});
    call.commit();
    if (wide) {
      tegula::copy(f.packed().factors, factors, Op::adjoint);
    } else {
      (void)f.packed(factors);
    }
    try {
      call.blame(b);
      solve_by_qr(f, plain != wide, x);
      return Index{0};
    } catch (const Singular& error) {  // As in LAPACK. ScaLAPACK would divide by the zero.
      return error.pivot().value_or(0) + 1;
    }
  });
}

}  // namespace tegula::scalapack
