// The W with W^H D B D W = I, for the powers of two in D. It turns A x = lambda B x into C y = lambda y, where
// C = W^H D A D W and x = D W y. All but the accessors are collective.
//
// W is L^-H for the Cholesky factor of D B D. If B is nearly singular, it has a column for each eigenvector of B that
// is kept, once B is scaled to a unit diagonal (Lowdin's canonical orthogonalization).
#pragma once

#include <functional>

#include "algorithms/solve/cholesky_factor.hpp"

namespace tegula::detail {

template <Scalar T>
class Orthogonalizer {
 public:
  explicit Orthogonalizer(CholeskyFactor<T> factor) : exponents_(factor.scaling().rows), cholesky_(std::move(factor)) {}

  /// Destroys the checked lower triangle of B. Throws `NotPositiveDefinite` or `Singular` unless it is of use.
  Orthogonalizer(Call& call, const Tiled<T>& b, std::optional<double> tolerance);

  /// That of C.
  [[nodiscard]] Index order() const { return cholesky_ ? cholesky_->packed().rows() : w_.cols(); }
  [[nodiscard]] const Exponents& exponents() const { return exponents_; }
  /// Null if directions have been left out.
  [[nodiscard]] const CholeskyFactor<T>* cholesky() const { return cholesky_ ? &*cholesky_ : nullptr; }

  /// About the entries on the even diagonal of D B D.
  [[nodiscard]] double unit(Graph& graph) const;

  /// Destroys the lower triangle of D A D, whose lines have the given sizes. Returns that of 2^k C, and k.
  [[nodiscard]] std::pair<Tiled<T>, int> standard_form(Graph& graph, const Tiled<T>& a, const Norms& sizes) const;

  /// X = W Y, for the Y that `form` writes beside C. X lies beside A.
  void recover_vectors(Call& call, const Tiled<T>& x, const std::function<void(const Tiled<T>&)>& form) const;

 private:
  void factor(Call& call, const Tiled<T>& b, const Equilibration& scaling);
  void truncate(Call& call, const Tiled<T>& b, const std::vector<T>& diagonal, double tolerance);

  Exponents exponents_;
  std::optional<CholeskyFactor<T>> cholesky_;
  Tiled<T> w_;
  double unit_ = 0;
};

}  // namespace tegula::detail
