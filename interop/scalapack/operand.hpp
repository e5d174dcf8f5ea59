// A matrix argument of ScaLAPACK's: a local array, the corner of a submatrix, and a descriptor.
#pragma once

#include <algorithm>

#include "interop/scalapack/grid.hpp"

namespace tegula::scalapack {

struct Descriptor {
  /// Type 1 has nine entries. PBLAS also knows type 2, with the size of the first block before that of the others.
  explicit Descriptor(const int* entries);

  int type, grid, rows, cols, first_rows, first_cols, block_rows, block_cols, source_row, source_col, ld;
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
  [[nodiscard]] int fault(int grid_handle, bool is_for_pblas) const;

  [[nodiscard]] int position() const { return position_; }
  [[nodiscard]] const BlacsGrid& grid() const { return grid_; }
  [[nodiscard]] double entries() const { return static_cast<double>(rows_.value) * static_cast<double>(cols_.value); }
  [[nodiscard]] Index first_row() const { return first_row_; }
  [[nodiscard]] Index first_col() const { return first_col_; }
  [[nodiscard]] Dealing down() const {
    return {desc_.block_rows, desc_.source_row, grid_.rows, grid_.row, desc_.first_rows};
  }
  [[nodiscard]] Dealing across() const {
    return {desc_.block_cols, desc_.source_col, grid_.cols, grid_.col, desc_.first_cols};
  }

  [[nodiscard]] Distribution distribution() const {
    return {{desc_.block_rows, desc_.block_cols}, {grid_.rows, grid_.cols}, desc_.source_row, desc_.source_col};
  }

  template <Scalar T>
  [[nodiscard]] View<T> view(const Context& context) const {
    if (rows_ == 0 || cols_ == 0) return tegula::view<T>(context, nullptr, rows_, cols_);
    return block_cyclic_view(context, static_cast<T*>(data_), first_row_ + rows_, first_col_ + cols_, desc_.ld,
                             distribution(), {.first_block = {desc_.first_rows, desc_.first_cols}})
        .block(first_row_, first_col_, rows_, cols_);
  }

  /// The same for a Hermitian matrix that the routine may overwrite. ScaLAPACK never reads the imaginary parts of its
  /// diagonal, so they may be anything, NaN too.
  template <Scalar T>
  [[nodiscard]] View<T> hermitian_view(const Context& context) const {
    if constexpr (is_complex<T>) for_each_on_diagonal<T>([](Index /*k*/, T& entry) { entry.imag(0); });
    return view<T>(context);
  }

  /// Calls `visit(k, entry)` for each entry of the diagonal that lies here.
  template <Scalar T, class Visitor>
  void for_each_on_diagonal(Visitor visit) const {
    across().for_each(first_col_, first_col_ + std::min<Index>(rows_, cols_), [&](Index q, Index j) {
      const Index k = j - first_col_;
      down().for_each(first_row_ + k, first_row_ + k + 1,
                      [&](Index p, Index /*i*/) { visit(k, static_cast<T*>(data_)[p + (q * desc_.ld)]); });
    });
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
