// Level 3 of PBLAS. It lets NaN through, and reads no factor if alpha is zero.
#pragma once

#include "interop/scalapack/invocation.hpp"

namespace tegula::scalapack {

inline constexpr lapack::Options as_blas{.check_finite = false};

template <class Number>
Number nonzero_alpha(Invocation& call) {
  const Number alpha = *call.pointer<Number>();
  call.require(alpha != Number{0}, call.position());
  return alpha;
}

template <Scalar T>
void gemm(Invocation& call) {
  call.belongs_to_pblas();
  const Op op_a = call.op();
  const Op op_b = call.op();
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Size k = call.size("k");
  const T alpha = nonzero_alpha<T>(call);
  const Operand a = call.matrix(op_a, m, k);
  const Operand b = call.matrix(op_b, k, n);
  const T beta = *call.pointer<T>();
  const Operand c = call.matrix(m, n);
  call.run([&](const Context& context) {
    lapack::gemm(op_a, op_b, alpha, a.view<T>(context), b.view<T>(context), beta, c.view<T>(context), as_blas);
    return 0;
  });
}

template <Scalar T, Symmetry symmetry = Symmetry::hermitian>
void hemm(Invocation& call) {
  call.belongs_to_pblas();
  const Side side = call.side();
  const Uplo uplo = call.uplo();
  const Size m = call.size("m");
  const Size n = call.size("n");
  const T alpha = nonzero_alpha<T>(call);
  const Operand a = side == Side::left ? call.matrix(m, m) : call.matrix(n, n);
  const Operand b = call.matrix(m, n);
  const T beta = *call.pointer<T>();
  const Operand c = call.matrix(m, n);
  call.run([&](const Context& context) {
    lapack::hemm(symmetry, side, uplo, alpha, a.view<T>(context), b.view<T>(context), beta, c.view<T>(context),
                 as_blas);
    return 0;
  });
}

template <Scalar T>
void symm(Invocation& call) {
  hemm<T, Symmetry::symmetric>(call);
}

template <Scalar T, Symmetry symmetry, bool has_b>
void rank_update(Invocation& call) {
  constexpr bool hermitian = symmetry == Symmetry::hermitian;
  using Beta = std::conditional_t<hermitian, Real<T>, T>;
  call.belongs_to_pblas();
  const Uplo uplo = call.uplo();
  const Op op = is_complex<T> ? call.op(hermitian ? "NC" : "NT") : call.op();
  const Size n = call.size("n");
  const Size k = call.size("k");
  const T alpha = nonzero_alpha<std::conditional_t<has_b, T, Beta>>(call);
  const Operand a = call.matrix(op, n, k);
  const Operand b = has_b ? call.matrix(op, n, k) : a;
  const T beta = *call.pointer<Beta>();
  const Operand c = call.matrix(n, n);
  call.run([&](const Context& context) {
    if (has_b) {
      lapack::her2k(symmetry, uplo, op, alpha, a.view<T>(context), b.view<T>(context), beta, c.view<T>(context),
                    as_blas);
    } else {
      lapack::herk(symmetry, uplo, op, alpha, a.view<T>(context), beta, c.view<T>(context), as_blas);
    }
    return 0;
  });
}

template <Scalar T>
inline constexpr auto syrk = rank_update<T, Symmetry::symmetric, false>;
template <Scalar T>
inline constexpr auto herk = rank_update<T, Symmetry::hermitian, false>;
template <Scalar T>
inline constexpr auto syr2k = rank_update<T, Symmetry::symmetric, true>;
template <Scalar T>
inline constexpr auto her2k = rank_update<T, Symmetry::hermitian, true>;

template <Scalar T, bool solving>
void act_with_triangle(Invocation& call) {
  call.belongs_to_pblas();
  const Side side = call.side();
  const Uplo uplo = call.uplo();
  const Op op = call.op();
  const Diagonal diagonal = call.diagonal();
  const Size m = call.size("m");
  const Size n = call.size("n");
  const T alpha = nonzero_alpha<T>(call);
  const Operand a = side == Side::left ? call.matrix(m, m) : call.matrix(n, n);
  const Operand b = call.matrix(m, n);
  call.run([&](const Context& context) {
    const auto routine = solving ? lapack::trsm<T> : lapack::trmm<T>;
    routine(side, uplo, op, diagonal, alpha, a.view<T>(context), b.view<T>(context), as_blas);
    return 0;
  });
}

template <Scalar T>
inline constexpr auto trsm = act_with_triangle<T, true>;
template <Scalar T>
inline constexpr auto trmm = act_with_triangle<T, false>;

}  // namespace tegula::scalapack
