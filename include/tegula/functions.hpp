// The polar decomposition, and functions of Hermitian matrices. All of these are collective.
#pragma once

#include <functional>
#include <utility>

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

struct PolarOptions {
  /// Where H stands: A = U H, or A = H U.
  Side side = Side::right;
  /// What is not given here is taken from the distribution of A, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
};

/// Moving one factor out leaves the other.
template <Scalar T>
class TEGULA_API Polar {
 public:
  /// Of A's shape: the nearest matrix with orthonormal columns, or rows if it is wide. It is not unique if the rank of
  /// A is deficient.
  [[nodiscard]] const Matrix<T>& u() const& { return u_; }
  [[nodiscard]] Matrix<T> u() && { return std::move(u_); }
  /// Hermitian and positive semidefinite, with both triangles.
  [[nodiscard]] const Matrix<T>& h() const& { return h_; }
  [[nodiscard]] Matrix<T> h() && { return std::move(h_); }
  [[nodiscard]] const Report& report() const { return report_; }

  /// For Tegula's own use.
  Polar(Matrix<T> u, Matrix<T> h, Report report) : u_(std::move(u)), h_(std::move(h)), report_(std::move(report)) {}

 private:
  Matrix<T> u_;
  Matrix<T> h_;
  Report report_;
};

struct MatrixFunctionOptions {
  /// The triangle that holds H. The other is neither read nor written, and the diagonal is taken to be real.
  Uplo uplo = Uplo::lower;
  /// What is not given here is taken from the distribution of H, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Reads both triangles after all, and refuses a matrix that is clearly not Hermitian.
  bool check_hermitian = false;
};

/// Takes an eigenvalue. It may be complex only for a complex matrix.
template <Scalar T>
using ScalarFunction = std::function<T(Real<T>)>;

namespace detail {
// These write to the views that are given, and return new matrices otherwise.

template <Scalar T>
TEGULA_API Polar<T> polar(const Input<T>& a, const View<T>* u, const View<T>* h, const PolarOptions& options);

template <Scalar T>
TEGULA_API std::pair<Matrix<T>, Report> matrix_function(const Input<T>& h, const ScalarFunction<T>& f,
                                                        const View<T>* out, const MatrixFunctionOptions& options);

/// Rounds what f returns, which may be in double precision.
template <Scalar T, class F>
ScalarFunction<T> rounding(F& f) {
  return [&f](Real<T> x) { return static_cast<T>(f(x)); };
}
}  // namespace detail

/// For any shape and rank, from the SVD.
template <Factorable A>
Polar<ScalarOf<A>> polar(A&& a, const PolarOptions& options = {}) {
  return detail::polar<ScalarOf<A>>(std::forward<A>(a), nullptr, nullptr, options);
}

/// The same into views, which may overlap A but not each other.
template <Factorable A>
Report polar_into(const View<ScalarOf<A>>& u, const View<ScalarOf<A>>& h, A&& a, const PolarOptions& options = {}) {
  return detail::polar<ScalarOf<A>>(std::forward<A>(a), &u, &h, options).report();
}

/// X f(values) X^H for the eigenpairs of H, with both triangles. It is exactly Hermitian if f is real. Every rank calls
/// f for every value. One that is lost in rounding errors is given as zero, so the root of a semidefinite matrix
/// exists, and its inverse root does not. Throws `NumericalError`, with the value, if f is not finite there.
template <Factorable A, std::invocable<Real<ScalarOf<A>>> F>
Matrix<ScalarOf<A>> matrix_function(A&& h, F f, const MatrixFunctionOptions& options = {}) {
  return detail::matrix_function<ScalarOf<A>>(std::forward<A>(h), detail::rounding<ScalarOf<A>>(f), nullptr, options)
      .first;
}

/// The same into `x`, which may overlap H and is written only on success.
template <Factorable A, std::invocable<Real<ScalarOf<A>>> F>
Report matrix_function_into(const View<ScalarOf<A>>& x, A&& h, F f, const MatrixFunctionOptions& options = {}) {
  return detail::matrix_function<ScalarOf<A>>(std::forward<A>(h), detail::rounding<ScalarOf<A>>(f), &x, options).second;
}

}  // namespace tegula
