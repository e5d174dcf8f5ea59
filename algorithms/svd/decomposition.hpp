// The stages of an SVD, for the routines on top of it. They work on W, which is A or, if that is wide, its adjoint.
#pragma once

#include <optional>

#include <tegula/jacobi.hpp>

#include "algorithms/parts/norms.hpp"
#include "algorithms/qr/factors.hpp"
#include "algorithms/two_stage/tridiagonal_solver.hpp"
#include "algorithms/two_stage/two_stage_basis.hpp"

namespace tegula::detail {

struct SvdSettings {
  Op op;                ///< W = op(A).
  Distribution wanted;  ///< What the caller has said about the layout of W.
  QrSettings layout;    ///< That of W, and its QR if there is one.
  /// The layout of R, if a QR comes first.
  std::optional<Distribution> triangle;
};

SvdSettings choose_svd_settings(const Call& call, const Region& a, std::size_t element, TileSize tile, Grid grid,
                                bool jacobi = false);
/// The same for an A of that shape, whose layout the caller has given as `has`.
SvdSettings choose_svd_settings(const Call& call, Shape a, Distribution has, std::size_t element, TileSize tile,
                                Grid grid, bool jacobi = false);

/// What is to be found of W = U S V^H.
struct SvdRequest {
  Index count;  ///< Of the largest values, at least one.
  bool left = false;
  bool right = false;
  Placement placement = Placement::automatic;
  /// Gives the values of 2^exponent() W, which cannot overflow.
  bool scaled_values = false;
  JacobiOptions jacobi{};
};

/// All of these are collective.
template <Scalar T>
class Decomposition {
 public:
  /// Finds the values of a W that is laid out as planned and checked, and whose columns have these sizes. Destroys it.
  Decomposition(Stages stages, const Tiled<T>& w, const Norms& sizes, const SvdSettings& settings,
                const SvdRequest& request);

  [[nodiscard]] int exponent() const { return exponent_; }
  [[nodiscard]] const std::vector<Real<T>>& values() const { return spectrum_->values(); }
  [[nodiscard]] static int sweeps() { return 0; }
  void keep_largest(Index count) { spectrum_->narrow({0, count}); }

  /// A matrix whose rows a basis must have, on the same ranks.
  [[nodiscard]] Tiled<T> rows_of(cpu::Basis basis) const;

  /// Writes a vector for each value, and completes the basis in any columns past n. Each basis can be had once. Its
  /// stages are named after the factor of A that it is.
  void form(cpu::Basis basis, const Tiled<T>& c);

 private:
  cpu::Diagonals reduce_at_once(const SvdRequest& request);
  cpu::Diagonals reduce_in_two_stages(const SvdRequest& request, const Distribution& distribution);

  Stages stages_;
  Op op_;
  int exponent_;
  std::optional<QrFactors<T>> qr_;
  Tiled<T> reduced_;  ///< W or R.
  std::array<std::unique_ptr<TwoStageBasis<T>>, 2> bases_;
  std::unique_ptr<TridiagonalSolver<T>> spectrum_;
};

/// `form`, in a new matrix.
template <template <Scalar> class Method, Scalar T>
Tiled<T> formed(Graph& graph, Method<T>& method, cpu::Basis basis, Index cols) {
  const Tiled<T> c = allocate_beside(graph, method.rows_of(basis), cols);
  if (cols > 0) method.form(basis, c);
  return c;
}

}  // namespace tegula::detail
