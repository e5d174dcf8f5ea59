// What a `Cholesky` or an `Lu` holds, and the routines that they share. All of these are collective.
#pragma once

#include <atomic>

#include "algorithms/solve/triangles.hpp"

namespace tegula::detail {

template <Scalar T>
class EliminationState {
 public:
  /// Ends the call that has made the factors of `a`.
  EliminationState(Call& call, const Input<T>& a, Triangles<T> triangles);

  [[nodiscard]] Index rows() const { return factors.packed().rows(); }
  [[nodiscard]] Index cols() const { return factors.packed().cols(); }
  [[nodiscard]] const Distribution& distribution() const { return factors.packed().distribution(); }
  [[nodiscard]] Call::Operand operand() const { return {"the factorization", &memory_}; }

  /// Local. Throws `InvalidArgument` unless the matrix is square.
  void expect_square(std::string_view routine) const;

  /// Throws unless solves can be trusted.
  void expect_sound(Call& call) const;

  Matrix<T> solve(std::string_view routine, const Region& b, const View<T>* x, Op op) const;
  Matrix<T> inverse(std::string_view routine, const View<T>* out) const;
  [[nodiscard]] double rcond(std::string_view routine) const;

  const Triangles<T> factors;
  const Report report;

 private:
  /// Found when it is first needed.
  typename Triangles<T>::Health health(Call& call) const;
  [[nodiscard]] double tolerance() const;
  /// The X that `solve` gives for op(A). Throws unless that can be trusted.
  Tiled<T> checked(Call& call, Op op, const std::function<Tiled<T>()>& solve) const;

  Region memory_;
  // The first thread to find the health keeps it. A lock could stay shut for ever in a forked child.
  mutable std::atomic_flag claimed_;
  mutable std::atomic<bool> examined_ = false;
  mutable typename Triangles<T>::Health health_{};
};

}  // namespace tegula::detail
