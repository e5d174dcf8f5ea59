// A problem of full rank as one square system K z = c, whose residual refinement needs.
//
// A square A is K itself. Otherwise M is A or its adjoint, whichever is tall, and K is the augmented matrix
//
//   [ I    M ] [ r ]   [ b ]                          [ I    M ] [ x ]   [ 0 ]
//   [ M^H  0 ] [ x ] = [ 0 ]   for a tall A, and      [ M^H  0 ] [ y ] = [ b ]   for a wide one.
//
// All of these are collective.
#pragma once

#include <optional>

#include "algorithms/blas/products.hpp"
#include "algorithms/scaling/equilibration.hpp"
#include "algorithms/solve/doubled.hpp"

namespace tegula::detail {

template <Scalar T>
Tiled<T> rows_of(const Tiled<T>& a, Range rows) {
  return a.row_range(rows.begin, rows.end);
}

template <Scalar T>
class System {
 public:
  using W = Double<T>;

  /// A and B are only read. The columns of A have the given sizes, and `layout` is that of the factors of M.
  System(Graph& graph, const Tiled<T>& a, const Norms& sizes, const Tiled<T>& b, Distribution layout);

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] const Distribution& layout() const { return layout_; }
  [[nodiscard]] Shape shape() const { return shape_; }  ///< Of M.
  [[nodiscard]] bool is_square() const { return shape_.rows == shape_.cols; }
  [[nodiscard]] Index sides() const { return b_.cols(); }
  /// That which has brought A into range.
  [[nodiscard]] const Equilibration& scaling() const { return scaling_; }
  /// Whether it has been scaled away from the ends of the range of double precision.
  [[nodiscard]] bool is_rescaled() const { return !scaling_.rows.empty() || !scaling_.cols.empty(); }
  /// The sizes of the columns of M.
  [[nodiscard]] const Norms& column_sizes() const { return column_sizes_; }
  /// Those of the rows of a square one, unless they and the columns are even for single precision.
  [[nodiscard]] const std::optional<Norms>& uneven_rows() const { return uneven_rows_; }

  // Blocks of z and c. For a square A they are all the same.
  [[nodiscard]] Range first_block() const { return {0, shape_.rows}; }
  [[nodiscard]] Range second_block() const { return {all().end - shape_.cols, all().end}; }
  [[nodiscard]] Range all() const { return {0, shape_.rows + (is_square() ? 0 : shape_.cols)}; }
  [[nodiscard]] Range x_block() const { return op_ == Op::none ? second_block() : first_block(); }
  [[nodiscard]] Range b_block() const { return op_ == Op::none ? first_block() : second_block(); }

  /// A, or its scaled copy.
  [[nodiscard]] const Tiled<T>& a() const { return a_; }
  /// A copy of M, or of K.
  [[nodiscard]] Tiled<T> copy_m(const Distribution& distribution) const;
  [[nodiscard]] Tiled<T> copy_k(const Distribution& distribution) const;

  /// The scaling that makes the rows and columns of M alike.
  [[nodiscard]] Equilibration equilibration() const;

  /// Some columns like z, with no value yet. Their first block lies beside the factors of M.
  template <Scalar S>
  [[nodiscard]] Tiled<S> vectors(Index count) const {
    return allocate<S>(*graph_, tiling_.with_cols(count));
  }
  template <Scalar S>
  [[nodiscard]] Tiled<S> zeros(Index count) const {
    const Tiled<S> z = vectors<S>(count);
    fill(*graph_, z);
    return z;
  }

  /// The c of some columns of B.
  [[nodiscard]] Tiled<T> right_hand_sides(Range columns) const;

  /// The columns of B are those of c times these powers of two.
  [[nodiscard]] const Exponents& side_exponents() const { return undo_; }

  /// The X in a z, in the caller's units. Its columns are those of B from `first` on, if they are B's at all.
  template <Scalar S>
  [[nodiscard]] Tiled<S> x_of(const Tiled<S>& z, std::optional<Index> first) const {
    const Exponents undo = first ? slice(undo_, {*first, *first + z.cols()}) : Exponents{};
    if (scaling_.cols.empty() && undo.empty()) return rows_of(z, x_block());
    const Tiled<S> x = clone(*graph_, rows_of(z, x_block()));
    scale(*graph_, x, scaling_.cols, undo);
    return x;
  }

  /// c - K z. For the backward error, no entry of X counts as less than the least normal number, nor one of the other
  /// block as less than that times `size_of_rest`.
  [[nodiscard]] Residual<W> residual(const Tiled<W>& c, const Doubled<W>& z, double size_of_rest = 0) const;

 private:
  void measure(const Norms& sizes);
  void keep_in_range();

  Graph* graph_;
  Tiled<T> a_;
  Tiled<T> b_;
  Op op_;  ///< M = op(A).
  Shape shape_;
  Distribution layout_;
  Tiling tiling_;
  Norms column_sizes_;
  std::optional<Norms> uneven_rows_;
  Equilibration scaling_;  ///< Of A.
  Exponents undo_;         ///< Of the scaling of the columns of B.
};

}  // namespace tegula::detail
