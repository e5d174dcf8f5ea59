// `solve`, as a list of attempts. All of these are collective.
//
// An attempt factors A, and hands the factors to the `Evidence`, which tests the rank and refines X.
#pragma once

#include <tegula/solve.hpp>

#include "algorithms/solve/any_rank.hpp"
#include "algorithms/solve/evidence.hpp"

namespace tegula::detail {

/// A and B are finite, and are only read.
template <Scalar T>
struct Problem {
  Tiled<T> a;
  Norms sizes;  ///< Of the columns of A.
  Tiled<T> b;
  SolveOptions options{};
  Distribution wanted = a.distribution();  ///< What the caller has said about the layout of A.
};

template <Scalar T>
struct Answer {
  Tiled<T> x;
  Findings findings;
  std::string method;
};

/// How the taller of A and its adjoint is laid out and factored.
QrSettings plan_solve(const Call& call, Shape a, std::size_t element, const Distribution& wanted,
                      const SolveOptions& options);

/// It serves for one solve.
template <Scalar T>
class Solver {
 public:
  Solver(Call& call, Problem<T> problem);

  /// By the method of the options.
  [[nodiscard]] Answer<T> solve();

  /// Nothing unless the rank is full.
  [[nodiscard]] std::optional<Answer<T>> solve_if_full_rank();

 private:
  struct Attempt {
    std::string_view name;
    Reason (Solver::*run)();
  };

  [[nodiscard]] std::vector<Attempt> attempts() const;
  Reason mixed();
  Reason cholesky();
  Reason ldl();
  Reason lu();
  Reason qr();
  Reason svd();
  Reason qr_after_growth();
  Reason rescaled_lu();
  Reason rescaled_qr();
  Reason graded_qr();
  Reason augmented_lu();

  [[nodiscard]] bool mixed_pays() const;
  /// The diagonal, if it is positive and A is Hermitian up to rounding.
  const std::vector<T>* definite_diagonal();
  /// The op that leaves A as it is, up to so many epsilons, if there is one.
  [[nodiscard]] std::optional<Op> symmetry(double allowance) const;
  /// The same up to rounding, if L D L^H is to be tried unasked.
  std::optional<Op> useful_symmetry();
  Reason by_lu(const Distribution& layout, const std::optional<Equilibration>& scaling);
  Reason by_qr(const std::optional<Equilibration>& scaling);
  /// Runs an attempt with one proposed scaling after another.
  Reason with_proposals(const std::function<Reason(const Equilibration&)>& attempt);
  [[nodiscard]] const Distribution& distribution() const { return settings_.distribution; }
  [[noreturn]] void refuse() const;

  Call* call_;
  Problem<T> problem_;
  QrSettings settings_;
  std::unique_ptr<System<T>> system_;  ///< Null for an empty A, as are the factorizer and the evidence.
  std::unique_ptr<Factorizer<T>> factorizer_;
  std::optional<std::vector<T>> diagonal_;  ///< Empty if Cholesky cannot work.
  std::optional<std::optional<Op>> symmetry_;
  std::optional<Inertia> inertia_;

  std::unique_ptr<Evidence<T>> evidence_;
  double growth_ = 1;                  ///< The most in any LU.
  std::optional<Equilibration> even_;  ///< The scaling in which the rank of a tall M is full, if it has taken one.
  std::optional<Answer<T>> truncated_svd_;
  std::string fallback_;
};

}  // namespace tegula::detail
