// The block Lanczos and Golub-Kahan processes, with full reorthogonalization. All of this is collective.
//
// Both build a basis [Q, W] of a Krylov space, where W is the block that has yet to be multiplied:
//
//   Lanczos        A Q = Q T + W E,                T = Q^H A Q;
//   Golub-Kahan    A Q = P B,   A^H P = Q B^H + W E,   for an orthonormal P.
//
// Only the last block of E is not zero. So a Ritz pair whose vector has the coordinates s has the residual W E s.
#pragma once

#include <functional>

#include "algorithms/krylov/basis.hpp"
#include "algorithms/parts/norms.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

/// Y = A X, for thin X and Y.
template <Scalar T>
using Operator = std::function<void(const Tiled<T>& x, const Tiled<T>& y)>;

/// Vectors, or their coordinates. Only singular triplets have left ones.
template <Scalar T>
struct RitzPairs {
  std::vector<double> values;  ///< Descending.
  Tiled<T> right;
  Tiled<T> left{};
};

template <Scalar T>
class KrylovProcess {
 public:
  KrylovProcess(Call& call, KrylovBasis<T> basis) : call_(&call), basis_(std::move(basis)) {}
  virtual ~KrylovProcess() = default;
  KrylovProcess(const KrylovProcess&) = delete;
  KrylovProcess& operator=(const KrylovProcess&) = delete;
  KrylovProcess(KrylovProcess&&) = delete;
  KrylovProcess& operator=(KrylovProcess&&) = delete;

  [[nodiscard]] Call& call() const { return *call_; }
  [[nodiscard]] Graph& graph() const { return call_->graph(); }
  [[nodiscard]] const KrylovBasis<T>& basis() const { return basis_; }
  [[nodiscard]] const Tiled<T>& w() const { return w_; }
  /// The columns of Q.
  [[nodiscard]] Index size() const { return basis_.size() - w_.cols(); }

  /// Adds directions to W. A step must come before the next of the members below.
  void widen(const Tiled<T>& z);
  /// Moves W into Q, and finds the next.
  void step();

  /// All values of T or B, and the coordinates of their vectors.
  [[nodiscard]] virtual RitzPairs<T> rayleigh_ritz() const = 0;
  /// E s for each of them.
  [[nodiscard]] Tiled<T> couplings(const RitzPairs<T>& all) const;
  /// The first of them, with the vectors themselves.
  [[nodiscard]] virtual RitzPairs<T> form(const RitzPairs<T>& all, Index count) const;
  /// Those of such pairs, by a product with A.
  [[nodiscard]] virtual Norms residuals(const RitzPairs<T>& pairs) const = 0;

  /// Q spans a Krylov space of a Hermitian matrix, A or A^H A, whose eigenvalues are the values to this power.
  [[nodiscard]] virtual int power() const = 0;
  /// That matrix times X.
  [[nodiscard]] virtual Tiled<T> apply(const Tiled<T>& x) const = 0;

 protected:
  /// Returns the next columns of T or B, down to their diagonal block, and what is to be spanned by the next W.
  virtual std::pair<Tiled<T>, Tiled<T>> multiply_w() = 0;
  /// B, or the lower triangle of T as its adjoint.
  [[nodiscard]] Tiled<T> projected(Op op) const;
  /// The lengths of the columns of Y - X diag(values). Y is destroyed.
  [[nodiscard]] Norms distances(const Tiled<T>& y, const Tiled<T>& x, const std::vector<double>& values) const;

 private:
  Call* call_;
  KrylovBasis<T> basis_;
  Tiled<T> w_;
  Tiled<T> e_;
  std::vector<Tiled<T>> columns_;
};

template <Scalar T>
class Lanczos final : public KrylovProcess<T> {
 public:
  Lanczos(Call& call, KrylovBasis<T> basis, Operator<T> a)
      : KrylovProcess<T>(call, std::move(basis)), a_(std::move(a)) {}

  [[nodiscard]] RitzPairs<T> rayleigh_ritz() const override;
  [[nodiscard]] Norms residuals(const RitzPairs<T>& pairs) const override;
  [[nodiscard]] int power() const override { return 1; }
  [[nodiscard]] Tiled<T> apply(const Tiled<T>& x) const override;

 protected:
  std::pair<Tiled<T>, Tiled<T>> multiply_w() override;

 private:
  Operator<T> a_;
};

template <Scalar T>
class GolubKahan final : public KrylovProcess<T> {
 public:
  GolubKahan(Call& call, KrylovBasis<T> right, KrylovBasis<T> left, Operator<T> a, Operator<T> adjoint)
      : KrylovProcess<T>(call, std::move(right)),
        left_(std::move(left)),
        a_(std::move(a)),
        adjoint_(std::move(adjoint)) {}

  [[nodiscard]] RitzPairs<T> rayleigh_ritz() const override;
  [[nodiscard]] RitzPairs<T> form(const RitzPairs<T>& all, Index count) const override;
  [[nodiscard]] Norms residuals(const RitzPairs<T>& pairs) const override;
  [[nodiscard]] int power() const override { return 2; }
  [[nodiscard]] Tiled<T> apply(const Tiled<T>& x) const override;

 protected:
  std::pair<Tiled<T>, Tiled<T>> multiply_w() override;

 private:
  KrylovBasis<T> left_;
  Operator<T> a_;
  Operator<T> adjoint_;
};

}  // namespace tegula::detail
