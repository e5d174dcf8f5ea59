// Sums, scalings and reductions, which take a few passes over a matrix in any layout. All of these are collective, and
// all ranks give and get whole vectors. They refuse NaN and infinity in what they read. A result that overflows is a
// `NumericalError`, and a matrix that was to be changed is then unspecified.
#pragma once

#include <vector>

#include <tegula/matrix.hpp>

namespace tegula {

namespace detail {
template <Scalar T>
TEGULA_API void add(T alpha, const View<const T>* a, T beta, const View<T>& b);

template <Scalar T>
TEGULA_API void scale_lines(const View<T>& a, bool rows, const std::vector<T>& factors);

template <Scalar T>
TEGULA_API void add_to_diagonal(const View<T>& a, std::vector<T> terms, bool one_for_all);

template <Scalar T>
TEGULA_API void make_hermitian(const View<T>& a, Uplo uplo);

template <Scalar T>
TEGULA_API std::vector<T> diagonal(const View<const T>& a);

template <Scalar T>
TEGULA_API T trace(const View<const T>& a);

template <Scalar T>
TEGULA_API T dot(const View<const T>& a, const View<const T>& b);

template <Scalar T>
TEGULA_API std::vector<T> column_sums(const View<const T>* weights, const View<const T>& a);

template <Scalar T>
TEGULA_API std::vector<Real<T>> column_norms(const View<const T>& a);
}  // namespace detail

/// T itself, or the type of its real part.
template <class U, class T>
concept FactorOf = std::same_as<U, T> || std::same_as<U, Real<T>>;

/// B = alpha A + beta B. B is not read if beta is zero, and may overlap A.
template <Readable A>
void add(ScalarOf<A> alpha, const A& a, ScalarOf<A> beta, const View<ScalarOf<A>>& b) {
  const View<const ScalarOf<A>>& term = a;
  detail::add(alpha, &term, beta, b);
}

/// A = alpha A. A is not read if alpha is zero.
template <Writable A>
void scale(ScalarOf<A> alpha, A&& a) {
  detail::add<ScalarOf<A>>(0, nullptr, alpha, std::forward<A>(a));
}

/// A = diag(d) A.
template <Writable A, FactorOf<ScalarOf<A>> U = ScalarOf<A>>
void scale_rows(A&& a, const std::vector<U>& d) {
  detail::scale_lines<ScalarOf<A>>(std::forward<A>(a), true, {d.begin(), d.end()});
}

/// A = A diag(d).
template <Writable A, FactorOf<ScalarOf<A>> U = ScalarOf<A>>
void scale_columns(A&& a, const std::vector<U>& d) {
  detail::scale_lines<ScalarOf<A>>(std::forward<A>(a), false, {d.begin(), d.end()});
}

/// Adds `d[i]` to entry (i, i), for i below min(m, n). Nothing else is read.
template <Writable A, FactorOf<ScalarOf<A>> U>
void add_to_diagonal(A&& a, const std::vector<U>& d) {
  detail::add_to_diagonal<ScalarOf<A>>(std::forward<A>(a), {d.begin(), d.end()}, false);
}

/// A = A + s I.
template <Writable A>
void add_to_diagonal(A&& a, ScalarOf<A> s) {
  detail::add_to_diagonal<ScalarOf<A>>(std::forward<A>(a), {s}, true);
}

/// Makes a square A the Hermitian matrix that its triangle `uplo` stands for.
template <Writable A>
void make_hermitian(A&& a, Uplo uplo) {
  detail::make_hermitian<ScalarOf<A>>(std::forward<A>(a), uplo);
}

/// The min(m, n) entries as they are, NaN included.
template <Readable A>
std::vector<ScalarOf<A>> diagonal(const A& a) {
  return detail::diagonal<ScalarOf<A>>(a);
}

/// Their sum. This and the sums below are made in double precision.
template <Readable A>
ScalarOf<A> trace(const A& a) {
  return detail::trace<ScalarOf<A>>(a);
}

/// The sum of conj(a_ij) b_ij, which is the trace of A^H B.
template <Readable A>
ScalarOf<A> dot(const A& a, const View<const ScalarOf<A>>& b) {
  return detail::dot<ScalarOf<A>>(a, b);
}

template <Readable A>
std::vector<ScalarOf<A>> column_sums(const A& a) {
  return detail::column_sums<ScalarOf<A>>(nullptr, a);
}

/// The diagonal of A^H B.
template <Readable A>
std::vector<ScalarOf<A>> column_dots(const A& a, const View<const ScalarOf<A>>& b) {
  const View<const ScalarOf<A>>& weights = a;
  return detail::column_sums(&weights, b);
}

/// The 2-norms, with no overflow or underflow on the way.
template <Readable A>
std::vector<Real<ScalarOf<A>>> column_norms(const A& a) {
  return detail::column_norms<ScalarOf<A>>(a);
}

}  // namespace tegula
