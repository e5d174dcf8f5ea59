#include "interop/scalapack/operand.hpp"

#include <algorithm>

namespace tegula::scalapack {

Descriptor::Descriptor(const int* entries)
    : type(entries[0]),
      grid(entries[1]),
      rows(entries[2]),
      cols(entries[3]),
      first_rows(entries[4]),
      first_cols(entries[5]),
      block_rows(entries[type == 2 ? 6 : 4]),
      block_cols(entries[type == 2 ? 7 : 5]),
      source_row(entries[type == 2 ? 8 : 6]),
      source_col(entries[type == 2 ? 9 : 7]),
      ld(entries[type == 2 ? 10 : 8]) {}

Operand::Operand(const Scalapack& scalapack, int position, void* data, Index first_row, Index first_col,
                 const Descriptor& descriptor, Size rows, Size cols)
    : position_(position),
      data_(data),
      first_row_(first_row),
      first_col_(first_col),
      desc_(descriptor),
      rows_(rows),
      cols_(cols),
      grid_(scalapack, descriptor.grid) {}

int Operand::fault(int grid_handle, bool is_for_pblas) const {
  const auto entry = [this](int number) { return (100 * (position_ + 3)) + number; };
  if (desc_.grid != grid_handle || !grid_.has_this_process()) return entry(2);
  if (desc_.type != 1 && (desc_.type != 2 || !is_for_pblas)) return entry(1);
  if (rows_ < 0) return rows_.position;
  if (cols_ < 0) return cols_.position;
  if (first_row_ < 0) return position_ + 1;
  if (first_col_ < 0) return position_ + 2;
  if (desc_.block_rows < 1 || desc_.first_rows < 1) return entry(5);
  if (desc_.block_cols < 1 || desc_.first_cols < 1) return entry(6);
  if (desc_.source_row < 0 || desc_.source_row >= grid_.rows) return entry(7);
  if (desc_.source_col < 0 || desc_.source_col >= grid_.cols) return entry(8);
  if (desc_.ld < 1) return entry(9);

  const int least = rows_ == 0 || cols_ == 0 ? 0 : 1;
  if (desc_.rows < least) return entry(3);
  if (desc_.cols < least) return entry(4);
  if (least == 0) return 0;
  if (first_row_ >= desc_.rows) return position_ + 1;
  if (first_col_ >= desc_.cols) return position_ + 2;
  if (first_row_ + rows_ > desc_.rows) return rows_.position;
  if (first_col_ + cols_ > desc_.cols) return cols_.position;
  return desc_.ld < down().local(desc_.rows) && across().local(desc_.cols) > 0 ? entry(9) : 0;
}

}  // namespace tegula::scalapack
