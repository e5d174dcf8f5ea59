#include "algorithms/solve/system.hpp"

#include <algorithm>
#include <limits>

#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula::detail {

template <Scalar T>
System<T>::System(Graph& graph, const Tiled<T>& a, const Norms& sizes, const Tiled<T>& b, Distribution layout)
    : graph_(&graph),
      a_(a),
      b_(b),
      op_(a.rows() < a.cols() ? Op::adjoint : Op::none),
      shape_{std::max(a.rows(), a.cols()), std::min(a.rows(), a.cols())},
      layout_(std::move(layout)),
      tiling_(Tiling::cyclic({shape_.rows, 1}, layout_)) {
  // The second block starts a tile of its own, since it travels to every tile of M.
  if (!is_square()) {
    for (auto [range, place] : Tiling::cyclic({shape_.cols, 1}, layout_).rows.pieces)
      tiling_.rows.pieces.push_back({{shape_.rows + range.begin, shape_.rows + range.end}, place});
    tiling_.shape.rows = all().end;
  }
  measure(sizes);
  if constexpr (std::same_as<T, W>) keep_in_range();
}

template <Scalar T>
void System<T>::measure(const Norms& sizes) {
  column_sizes_ = op_ == Op::none ? sizes : largest_parts(*graph_, a_, Axis::rows);
  if (is_square()) uneven_rows_ = rows_unless_even<Single<T>>(*graph_, a_, sizes);
}

// The terms of a residual must not overflow, nor their rounding errors underflow. Only what leaves X as it is may be
// scaled: the columns of M, and the rows too if it is square. B is moved no further down than it must be, and the
// columns of a tall M go high, which leaves room for the squares of small rows.
template <Scalar T>
void System<T>::keep_in_range() {
  Graph& graph = *graph_;
  if (!safe_scaling<T>(column_sizes_).empty() || (uneven_rows_ && !safe_scaling<T>(*uneven_rows_).empty())) {
    a_ = clone(graph, a_);
    if (is_square()) {
      scaling_ = equilibrate(graph, a_, uneven_rows_.value_or(Norms{}), column_sizes_);
    } else {
      (op_ == Op::none ? scaling_.cols : scaling_.rows) =
          normalising(column_sizes_) + Exponents(column_sizes_.size(), 250);
      scale(graph, a_, scaling_.rows, scaling_.cols);
    }
    measure(largest_parts(graph, a_, Axis::columns));
  }

  const int highest = is_square() ? 980 : 500;
  for (const int exponent : magnitudes(graph, b_, scaling_.rows)) {
    const int wanted = is_rescaled() ? 500 : (exponent < -250 ? 0 : std::min(exponent, highest));
    undo_.push_back(exponent == no_magnitude ? 0 : exponent - wanted);
  }
  undo_ = slice(undo_, {0, std::ssize(undo_)});
  if (undo_.empty() && scaling_.rows.empty()) return;
  b_ = clone(graph, b_);
  scale(graph, b_, scaling_.rows, -undo_);
}

template <Scalar T>
Tiled<T> System<T>::copy_m(const Distribution& distribution) const {
  const Tiled<T> m = allocate<T>(*graph_, shape_, distribution);
  copy(*graph_, a_, m, transform_of(op_));
  return m;
}

template <Scalar T>
Equilibration System<T>::equilibration() const {
  const Tiled<T> m = copy_m(layout_);
  return equilibrate(*graph_, m, largest_parts(*graph_, m, Axis::rows), column_sizes_);
}

template <Scalar T>
Tiled<T> System<T>::copy_k(const Distribution& distribution) const {
  if (is_square()) return copy_m(distribution);
  const Tiled<T> k = allocate<T>(*graph_, {all().end, all().end}, distribution);
  fill(*graph_, k);
  fill(*graph_, k.block(first_block(), first_block()), T{1});
  copy(*graph_, a_, k.block(b_block(), x_block()));
  copy(*graph_, a_, k.block(x_block(), b_block()), transform_of(Op::adjoint));
  return k;
}

template <Scalar T>
Tiled<T> System<T>::right_hand_sides(Range columns) const {
  const Tiled<T> c = vectors<T>(columns.size());
  if (!is_square()) fill(*graph_, rows_of(c, x_block()));
  copy(*graph_, b_.col_range(columns.begin, columns.end), rows_of(c, b_block()));
  return c;
}

template <Scalar T>
auto System<T>::residual(const Tiled<W>& c, const Doubled<W>& z, double size_of_rest) const -> Residual<W> {
  const Residual<W> result(*graph_, c.tiling());
  const auto subtract = [&](Op op, Range rows, Range cols, double size) {
    subtract_product<T>(*graph_, {a_, op}, z.rows(cols), size * std::numeric_limits<Real<T>>::min(),
                        !is_square() && rows == first_block(), rows_of(c, rows), z.rows(rows), result.rows(rows));
  };
  subtract(Op::none, b_block(), x_block(), 1);
  if (!is_square()) subtract(Op::adjoint, x_block(), b_block(), size_of_rest);
  return result;
}

#define INSTANTIATE(T) template class System<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
