// The QR factorization.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

namespace tegula {

enum class QrMethod {
  automatic,    ///< TSQR for a tall, narrow or small matrix, and Householder otherwise.
  householder,  ///< Panels of reflectors, and updates by matrix products.
  tsqr,         ///< A tree over blocks of whole rows.
  pivoted,      ///< Householder with column pivoting, which reveals the rank.
  givens,       ///< Rotations, which skip zeros: for Hessenberg, banded and other matrices that are nearly triangular.
};

struct QrOptions {
  QrMethod method = QrMethod::automatic;
  /// What is not given here is taken from the input's distribution, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
  /// Lets GPUs with tensor cores round the trailing updates of an f32 or c64 factorization to TF32.
  bool tf32 = false;
  /// Of the random sketch from which `pivoted` chooses its pivots.
  std::uint64_t seed = 0;
};

namespace detail {
template <Scalar T>
struct QrState;
}

/// A P = Q R for an m x n matrix A, with Q unitary and kept implicit, R upper triangular with a real diagonal, and P a
/// permutation that is the identity unless the method is `pivoted`. Below, k is min(m, n). Copies share the factors.
/// Everything that takes or returns a matrix is collective.
template <Scalar T>
class TEGULA_API Qr {
 public:
  /// LAPACK's `geqrf` form: R on and above the diagonal, reflectors below it, and their k scalars.
  struct Packed {
    Matrix<T> factors;
    std::vector<T> tau;
  };

  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  [[nodiscard]] const Report& report() const;

  /// Column j of A P is column `permutation()[j]` of A.
  [[nodiscard]] std::vector<Index> permutation() const;

  /// The numerical rank of A with its columns equilibrated. A pivoted QR, or one of a small matrix, also counts rows
  /// that are far smaller than the others, as `tegula::solve` does. Collective.
  [[nodiscard]] Index rank(std::optional<double> tolerance = {}) const;

  /// R: k x n if thin, m x n if full.
  [[nodiscard]] Matrix<T> r(Vectors shape = Vectors::thin) const;
  /// The same into a view of n columns and k to m rows.
  void r(const View<T>& out) const;

  /// Q: m x k if thin, m x m if full.
  [[nodiscard]] Matrix<T> q(Vectors shape = Vectors::thin) const;
  /// The leading columns of Q into a view of m rows.
  void q(const View<T>& out) const;

  /// C = op(Q) C or C op(Q), for the m x m Q, without forming it. A complex Q has no plain transpose.
  void apply_q(Side side, Op op, const View<T>& c) const;

  /// The X of least norm that minimises |A X - B|. Throws `Singular` unless A has full rank or the method is `pivoted`,
  /// and `NumericalError` if the rounding errors of the factors would decide X.
  [[nodiscard]] Matrix<T> solve(const View<const T>& b) const;
  /// The same into `x`, which may overlap `b`.
  void solve(const View<const T>& b, const View<T>& x) const;

  /// op(R)^-1 B for a square thin R, as `Cholesky::solve_l`. A zero pivot is `Singular`.
  [[nodiscard]] Matrix<T> solve_r(const View<const T>& b, Op op = Op::none) const;
  void solve_r(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  /// The form of A P. TSQR and Givens have none of their own, so they are converted: Q and R may then differ from `q()`
  /// and `r()` in signs, and in whatever else A leaves open. A small matrix in one tile, on one rank, needs no
  /// conversion.
  [[nodiscard]] Packed packed() const;
  /// The same with the factors in an m x n view. Returns tau.
  [[nodiscard]] std::vector<T> packed(const View<T>& factors) const;

  /// For Tegula's own use.
  explicit Qr(std::shared_ptr<const detail::QrState<T>> state) : state_(std::move(state)) {}
  [[nodiscard]] const detail::QrState<T>& state() const;

 private:
  detail::Shared<detail::QrState<T>> state_;
};

namespace detail {
template <Scalar T>
TEGULA_API Qr<T> qr(const Input<T>& a, const QrOptions& options);

template <Scalar T>
TEGULA_API Qr<T> qr_from_packed(const Input<T>& factors, const std::vector<T>& tau,
                                const std::vector<Index>& permutation);
}  // namespace detail

/// Factors a matrix of any shape and rank. Collective.
template <Factorable A>
Qr<ScalarOf<A>> qr(A&& a, const QrOptions& options = {}) {
  return detail::qr<ScalarOf<A>>(std::forward<A>(a), options);
}

/// The factorization that `packed()`, `geqrf` or `pgeqrf` left; or that of a pivoted QR, with its `permutation()`.
/// Every rank gives all of both vectors. Collective.
template <Factorable A>
Qr<ScalarOf<A>> qr_from_packed(A&& factors, const std::vector<ScalarOf<A>>& tau,
                               const std::vector<Index>& permutation = {}) {
  return detail::qr_from_packed<ScalarOf<A>>(std::forward<A>(factors), tau, permutation);
}

}  // namespace tegula
