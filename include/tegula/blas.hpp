// Norms, and level 3 of the BLAS. All of these are collective, and refuse NaN and infinity in what they read.
// A result that overflows is a `NumericalError`.
#pragma once

#include <tegula/matrix.hpp>

namespace tegula {

enum class Norm {
  frobenius,
  one,       ///< The largest column sum of moduli.
  infinity,  ///< The largest row sum of moduli.
  max,       ///< The largest modulus.
};

struct MultiplyOptions {
  Op op_a = Op::none;
  Op op_b = Op::none;
};

struct TriangularOptions {
  Side side = Side::left;
  Op op = Op::none;
  Diagonal diagonal = Diagonal::stored;
};

struct HermitianOptions {
  Side side = Side::left;  ///< That of A.
};

namespace detail {
template <Scalar T>
TEGULA_API Real<T> norm(const View<const T>& a, Norm which);

template <Scalar T>
TEGULA_API void multiply(T alpha, const View<const T>& a, const View<const T>& b, T beta, const View<T>& c,
                         const MultiplyOptions& options);

template <Scalar T>
TEGULA_API Matrix<T> multiply(const View<const T>& a, const View<const T>& b, const MultiplyOptions& options);

/// Writes to `x` if it is given, and returns a new matrix otherwise.
template <Scalar T>
TEGULA_API Matrix<T> solve_triangular(Uplo uplo, const View<const T>& a, const View<const T>& b, const View<T>* x,
                                      const TriangularOptions& options);

template <Scalar T>
TEGULA_API Matrix<T> multiply_triangular(Uplo uplo, const View<const T>& a, const View<const T>& b, const View<T>* x,
                                         const TriangularOptions& options);

template <Scalar T>
TEGULA_API Matrix<T> invert_triangular(Uplo uplo, const View<const T>& a, const View<T>* x, Diagonal diagonal);

template <Scalar T>
TEGULA_API void multiply_hermitian(T alpha, Uplo uplo, const View<const T>& a, const View<const T>& b, T beta,
                                   const View<T>& c, const HermitianOptions& options);

template <Scalar T>
TEGULA_API void rank_update(T alpha, const View<const T>& a, const View<const T>* b, Real<T> beta, Uplo uplo,
                            const View<T>& c, Op op);
}  // namespace detail

/// The same value on every rank.
template <Readable A>
Real<ScalarOf<A>> norm(const A& a, Norm which = Norm::frobenius) {
  return detail::norm<ScalarOf<A>>(a, which);
}

/// op(A) op(B).
template <Readable A>
Matrix<ScalarOf<A>> multiply(const A& a, const View<const ScalarOf<A>>& b, const MultiplyOptions& options = {}) {
  return detail::multiply<ScalarOf<A>>(a, b, options);
}

/// C = alpha op(A) op(B) + beta C. C is not read if beta is zero, and may overlap A or B.
template <Readable A>
void multiply(ScalarOf<A> alpha, const A& a, const View<const ScalarOf<A>>& b, ScalarOf<A> beta,
              const View<ScalarOf<A>>& c, const MultiplyOptions& options = {}) {
  detail::multiply<ScalarOf<A>>(alpha, a, b, beta, c, options);
}

/// The X with op(A) X = B, or X op(A) = B, for the triangle `uplo` of a square A. A zero on the diagonal is `Singular`.
template <Readable A>
Matrix<ScalarOf<A>> solve_triangular(Uplo uplo, const A& a, const View<const ScalarOf<A>>& b,
                                     const TriangularOptions& options = {}) {
  return detail::solve_triangular<ScalarOf<A>>(uplo, a, b, nullptr, options);
}

/// The same into `x`, which may be `b`.
template <Readable A>
void solve_triangular_into(const View<ScalarOf<A>>& x, Uplo uplo, const A& a, const View<const ScalarOf<A>>& b,
                           const TriangularOptions& options = {}) {
  detail::solve_triangular<ScalarOf<A>>(uplo, a, b, &x, options);
}

/// op(A) B, or B op(A), for the triangle `uplo` of a square A (`trmm`).
template <Readable A>
Matrix<ScalarOf<A>> multiply_triangular(Uplo uplo, const A& a, const View<const ScalarOf<A>>& b,
                                        const TriangularOptions& options = {}) {
  return detail::multiply_triangular<ScalarOf<A>>(uplo, a, b, nullptr, options);
}

/// The same into `x`, which may be `b`.
template <Readable A>
void multiply_triangular_into(const View<ScalarOf<A>>& x, Uplo uplo, const A& a, const View<const ScalarOf<A>>& b,
                              const TriangularOptions& options = {}) {
  detail::multiply_triangular<ScalarOf<A>>(uplo, a, b, &x, options);
}

/// The inverse of a triangle, with zeros in the other (`trtri`). A zero on the diagonal is `Singular`.
template <Readable A>
Matrix<ScalarOf<A>> invert_triangular(Uplo uplo, const A& a, Diagonal diagonal = Diagonal::stored) {
  return detail::invert_triangular<ScalarOf<A>>(uplo, a, nullptr, diagonal);
}

/// The same into `x`, which may be `a`.
template <Readable A>
void invert_triangular_into(const View<ScalarOf<A>>& x, Uplo uplo, const A& a, Diagonal diagonal = Diagonal::stored) {
  detail::invert_triangular<ScalarOf<A>>(uplo, a, &x, diagonal);
}

/// C = alpha A B + beta C, or alpha B A + beta C, for the Hermitian A that its triangle `uplo` stands for (`hemm`). It
/// makes a whole copy of A.
template <Readable A>
void multiply_hermitian(ScalarOf<A> alpha, Uplo uplo, const A& a, const View<const ScalarOf<A>>& b, ScalarOf<A> beta,
                        const View<ScalarOf<A>>& c, const HermitianOptions& options = {}) {
  detail::multiply_hermitian<ScalarOf<A>>(alpha, uplo, a, b, beta, c, options);
}

/// C = alpha op(A) op(A)^H + beta C in the triangle `uplo` (`herk`). The other is neither read nor written, and the
/// diagonal is made real. A complex A has no plain transpose here.
template <Readable A>
void rank_k_update(Real<ScalarOf<A>> alpha, const A& a, Real<ScalarOf<A>> beta, Uplo uplo, const View<ScalarOf<A>>& c,
                   Op op = Op::none) {
  detail::rank_update<ScalarOf<A>>(alpha, a, nullptr, beta, uplo, c, op);
}

/// Likewise C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C (`her2k`).
template <Readable A>
void rank_2k_update(ScalarOf<A> alpha, const A& a, const View<const ScalarOf<A>>& b, Real<ScalarOf<A>> beta, Uplo uplo,
                    const View<ScalarOf<A>>& c, Op op = Op::none) {
  detail::rank_update<ScalarOf<A>>(alpha, a, &b, beta, uplo, c, op);
}

}  // namespace tegula
