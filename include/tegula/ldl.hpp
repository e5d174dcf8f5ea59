// The factorization of a Hermitian indefinite or complex symmetric matrix.
#pragma once

#include <memory>
#include <vector>

#include <tegula/lu.hpp>

namespace tegula {

struct LdlOptions {
  /// The triangle that holds A. The other is not read.
  Uplo uplo = Uplo::lower;
  /// A diagonal that is clearly not real is refused unless this is `symmetric`.
  Symmetry symmetry = Symmetry::hermitian;
  /// What is not given here is taken from the input's distribution, or chosen if that has none.
  TileSize tile{};
  Grid grid{};
};

/// How many eigenvalues there are of each sign.
struct Inertia {
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;

  bool operator==(const Inertia&) const = default;
};

/// P A P^T = L D L^H, or L D L^T for a complex symmetric A. P is a permutation, L is unit lower triangular, and D has
/// diagonal blocks of order one or two. Copies share the factors. Everything that takes or returns a matrix is
/// collective.
template <Scalar T>
class TEGULA_API Ldl {
 public:
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  [[nodiscard]] const Report& report() const;

  [[nodiscard]] Matrix<T> l() const;
  void l(const View<T>& out) const;

  /// The diagonal of D, and the n - 1 entries under it, of which those outside its blocks are zero.
  [[nodiscard]] std::vector<T> diagonal() const;
  [[nodiscard]] std::vector<T> subdiagonal() const;

  /// Row and column i of P A P^T are row and column `permutation()[i]` of A.
  [[nodiscard]] std::vector<Index> permutation() const;

  /// An eigenvalue counts as zero if it is lost in rounding errors however A is scaled, and not for being small beside
  /// the largest. Throws `InvalidArgument` for a complex symmetric matrix, whose eigenvalues have no signs.
  [[nodiscard]] Inertia inertia() const;

  /// The X with op(A) X = B. Throws `Singular` if A is singular to working precision.
  [[nodiscard]] Matrix<T> solve(const View<const T>& b, Op op = Op::none) const;
  /// The same into `x`, which may overlap `b`.
  void solve(const View<const T>& b, const View<T>& x, Op op = Op::none) const;

  /// Both triangles of the inverse. Throws as `solve` does.
  [[nodiscard]] Matrix<T> inverse() const;
  void inverse(const View<T>& out) const;

  /// The determinant is zero if an eigenvalue counts as zero.
  [[nodiscard]] LogDeterminant<T> log_determinant() const;

  /// An estimate of the least singular value over the largest, after equilibration. Collective.
  [[nodiscard]] double rcond() const;

  /// For Tegula's own use.
  explicit Ldl(std::shared_ptr<const detail::EliminationState<T>> state) : state_(std::move(state)) {}
  [[nodiscard]] const detail::EliminationState<T>& state() const { return *state_; }

 private:
  detail::Shared<detail::EliminationState<T>> state_;
};

namespace detail {
template <Scalar T>
TEGULA_API Ldl<T> ldl(const Input<T>& a, const LdlOptions& options);
}  // namespace detail

/// A may be singular. The factors are a copy, since A may have to be scaled and factored again. Collective.
template <Factorable A>
Ldl<ScalarOf<A>> ldl(A&& a, const LdlOptions& options = {}) {
  return detail::ldl<ScalarOf<A>>(std::forward<A>(a), options);
}

}  // namespace tegula
