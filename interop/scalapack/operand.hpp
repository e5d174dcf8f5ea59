// A matrix argument of ScaLAPACK's: a local array, the corner of a submatrix, and a descriptor.
#pragma once

#include <algorithm>

#include "interop/scalapack/grid.hpp"

namespace tegula::scalapack {

struct Descriptor {
  int type, grid, rows, cols, block_rows, block_cols, source_row, source_col, ld;
};

/// An integer argument and its position, from one.
struct Size {
  Index value = 0;
  int position = 0;

  operator Index() const { return value; }
};

class Operand {
 public:
  /// `position` is that of the array.
  Operand(const Scalapack& scalapack, int position, void* data, Index first_row, Index first_col,
          const Descriptor& descriptor, Size rows, Size cols);

  /// Minus the INFO of its first fault on this process, or zero.
  [[nodiscard]] int fault(int grid_handle) const;

  [[nodiscard]] int position() const { return position_; }
  [[nodiscard]] const BlacsGrid& grid() const { return grid_; }
  [[nodiscard]] Index first_row() const { return first_row_; }
  [[nodiscard]] Index first_col() const { return first_col_; }
  [[nodiscard]] Dealing down() const { return {desc_.block_rows, desc_.source_row, grid_.rows, grid_.row}; }
  [[nodiscard]] Dealing across() const { return {desc_.block_cols, desc_.source_col, grid_.cols, grid_.col}; }

  [[nodiscard]] Distribution distribution() const {
    return {{desc_.block_rows, desc_.block_cols}, {grid_.rows, grid_.cols}, desc_.source_row, desc_.source_col};
  }

  template <Scalar T>
  [[nodiscard]] View<T> view(const Context& context) const {
    if (rows_ == 0 || cols_ == 0) return tegula::view<T>(context, nullptr, rows_, cols_);
    return block_cyclic_view(context, static_cast<T*>(data_), first_row_ + rows_, first_col_ + cols_, desc_.ld,
                             distribution())
        .block(first_row_, first_col_, rows_, cols_);
  }

  /// Calls `visit(i, j, entry)` for each entry of the square on the diagonal from `begin` to `end` that lies here.
  template <Scalar T, class Visitor>
  void for_each_in_square(Index begin, Index end, Visitor visit) const {
    across().for_each(first_col_ + begin, first_col_ + end, [&](Index q, Index j) {
      down().for_each(first_row_ + begin, first_row_ + end, [&](Index p, Index i) {
        visit(i - first_row_, j - first_col_, static_cast<T*>(data_)[p + (q * desc_.ld)]);
      });
    });
  }

  /// Calls `visit(k, entry)` for each entry of the diagonal that lies here.
  template <Scalar T, class Visitor>
  void for_each_on_diagonal(Visitor visit) const {
    for (Index k = 0; k < std::min<Index>(rows_, cols_); ++k)
      for_each_in_square<T>(k, k + 1, [&](Index /*i*/, Index /*j*/, T& entry) { visit(k, entry); });
  }

 private:
  int position_;
  void* data_;
  Index first_row_;
  Index first_col_;
  Descriptor desc_;
  Size rows_;
  Size cols_;
  BlacsGrid grid_;
};

}  // namespace tegula::scalapack
