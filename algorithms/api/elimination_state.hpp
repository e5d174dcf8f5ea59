// What a `Cholesky`, an `Ldl` or an `Lu` holds, and the routines that they share. All of these are collective.
#pragma once

#include <atomic>
#include <variant>

#include "algorithms/solve/cholesky_factor.hpp"
#include "algorithms/solve/ldl_factors.hpp"
#include "algorithms/solve/lu_factors.hpp"

namespace tegula::detail {

template <Scalar T>
class EliminationState {
 public:
  using Factors = std::variant<CholeskyFactor<T>, LdlFactors<T>, LuFactors<T>>;

  /// For the call that has made the factors of `a`, and has ended.
  EliminationState(const Input<T>& a, Factors factors, Report of_call);

  [[nodiscard]] const CholeskyFactor<T>& cholesky() const { return std::get<CholeskyFactor<T>>(factors_); }
  [[nodiscard]] const LdlFactors<T>& ldl() const { return std::get<LdlFactors<T>>(factors_); }
  [[nodiscard]] const LuFactors<T>& lu() const { return std::get<LuFactors<T>>(factors_); }
  [[nodiscard]] const TriangularFactors<T>& factors() const {
    return std::visit([](const auto& either) -> const TriangularFactors<T>& { return either; }, factors_);
  }

  [[nodiscard]] Index rows() const { return factors().packed().rows(); }
  [[nodiscard]] Index cols() const { return factors().packed().cols(); }
  [[nodiscard]] const Distribution& distribution() const { return factors().packed().distribution(); }
  [[nodiscard]] Call::Operand operand() const { return {"the factorization", &memory_}; }

  /// Local. Throws `InvalidArgument` unless the matrix is square.
  void expect_square(std::string_view routine) const;

  /// Throws unless solves can be trusted.
  void expect_sound(Call& call) const;

  Matrix<T> solve(std::string_view routine, const Region& b, const View<T>* x, Op op) const;
  Matrix<T> inverse(std::string_view routine, const View<T>* out) const;
  [[nodiscard]] double rcond(std::string_view routine) const;

  const Report report;

 private:
  /// Found when it is first needed.
  typename TriangularFactors<T>::Health health(Call& call) const;
  [[nodiscard]] double tolerance() const;
  /// The X that `solve` gives for op(A). Throws unless that can be trusted.
  Tiled<T> checked(Call& call, Op op, const std::function<Tiled<T>()>& solve) const;

  Factors factors_;
  Region memory_;
  // The first thread to find the health keeps it. A lock could stay shut for ever in a forked child.
  mutable std::atomic_flag keeping_;
  mutable std::atomic<bool> examined_ = false;
  mutable typename TriangularFactors<T>::Health health_{};
};

}  // namespace tegula::detail
