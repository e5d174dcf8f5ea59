// Estimates of the condition number, and the point at which a matrix counts as singular.
#pragma once

#include <functional>
#include <limits>

#include "algorithms/parts/norms.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

/// The 2-norm of an operator M, from the norms of x, M^H x, M M^H x, ... for a random x: their ratios rise towards it.
///
/// Nothing is normalised on the way, so all steps go into the graph at once. They stay within the range of even single
/// precision unless M is far beyond any rank tolerance, and then the steps before the overflow tell enough.
class NormEstimate {
 public:
  /// `step(op, x)` returns op(M) x, and may work in x. The first x has the tiling of `rows`, which are M's.
  template <Scalar T>
  NormEstimate(Graph& graph, const Tiled<T>& rows,
               const std::type_identity_t<std::function<Tiled<T>(Op, const Tiled<T>&)>>& step);

  /// Collective. Infinite if the first step overflows.
  [[nodiscard]] double get() const;

 private:
  std::vector<Future<Norms>> norms_;
};

/// Half the distance from one to the next number.
template <Scalar T>
inline constexpr double unit_roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

double reciprocal_condition(double norm, double norm_of_inverse);

/// The rcond up to which the factors of a square matrix may be those of a singular one.
double singular_tolerance(Index order, Type type, Precision updates);

/// The share of the largest singular value up to which others count as zero, where no residual can test that.
double rank_tolerance(Shape shape, Type type, Precision updates);

/// The same two where a residual can test the rest: what a few roundings of the entries themselves explain.
double least_rank_tolerance(Shape shape, Type type);
double least_singular_tolerance(Index order, Type type);

/// Refuses a tolerance of the caller's that no matrix could meet.
void check_tolerance(const Call& call, std::optional<double> tolerance, std::string_view name = "rank_tolerance");

/// Throws `Singular` unless `rcond` is above the tolerance.
void expect_regular(const Call& call, Shape shape, double rcond, double tolerance);

inline constexpr std::string_view rank_remedy =
    ". The method pivoted finds its rank, and the least-squares solution of least norm";

/// Both throw `Singular`.
[[noreturn]] void refuse_singular(const Call& call, Shape shape, double rcond, std::string_view evidence);
[[noreturn]] void refuse_zero_pivot(const Call& call, Index pivot);

}  // namespace tegula::detail
