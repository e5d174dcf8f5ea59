// Least squares over rows that arrive one batch after another.
#pragma once

#include <memory>
#include <optional>

#include <tegula/solve.hpp>

namespace tegula {

namespace detail {
template <Scalar T>
struct UpdatableQrState;
}

/// The R and the Q^H B of all the rows of A and B so far, which are kept themselves only while they are few. A copy
/// goes its own way. Everything that takes or returns a matrix is collective.
template <Scalar T>
class TEGULA_API UpdatableQr {
 public:
  /// The rows so far.
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  /// Of the latest change.
  [[nodiscard]] const Report& report() const;

  /// Folds rows into R by Givens rotations, at O(n^2) operations each. A call that throws changes nothing.
  void add_rows(const View<const T>& a, const View<const T>& b);
  /// The same where B has no columns.
  void add_rows(const View<const T>& a);

  /// R, n x n and upper triangular with a real diagonal: R^H R = A^H A.
  [[nodiscard]] Matrix<T> r() const;
  void r(const View<T>& out) const;

  /// The X of least norm that minimises |A X - B|. With A gone it cannot be refined, and its errors are bounded
  /// from R alone. Throws `NumericalError` if rounding errors would decide X or the rank.
  [[nodiscard]] Solution<T> solve(std::optional<double> rank_tolerance = {}) const;
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  SolveInfo solve_into(const View<T>& x, std::optional<double> rank_tolerance = {}) const;

  /// For Tegula's own use.
  explicit UpdatableQr(std::shared_ptr<const detail::UpdatableQrState<T>> state) : state_(std::move(state)) {}
  [[nodiscard]] const detail::UpdatableQrState<T>& state() const { return *state_; }

 private:
  detail::Shared<detail::UpdatableQrState<T>> state_;
};

namespace detail {
template <Scalar T>
TEGULA_API UpdatableQr<T> updatable_qr(const Input<T>& a, const View<const T>* b);
}

/// Starts from any number of rows, none included, which get a Householder QR. Collective.
template <Factorable A>
UpdatableQr<ScalarOf<A>> updatable_qr(A&& a, const View<const ScalarOf<A>>& b) {
  return detail::updatable_qr<ScalarOf<A>>(std::forward<A>(a), &b);
}

/// The same for R alone.
template <Factorable A>
UpdatableQr<ScalarOf<A>> updatable_qr(A&& a) {
  return detail::updatable_qr<ScalarOf<A>>(std::forward<A>(a), nullptr);
}

}  // namespace tegula
