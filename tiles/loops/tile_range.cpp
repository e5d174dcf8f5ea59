#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

std::vector<Cut> numbered(const Ranges& ranges) {
  std::vector<Cut> cuts;
  cuts.reserve(ranges.size());
  for (const Range range : ranges) cuts.push_back({range, cuts.size()});
  return cuts;
}

}  // namespace

void Concern::keep_all(const Ranges& rows, const Ranges& cols) {
  rows_[0] = numbered(rows);
  cols_ = numbered(cols);
}

void Concern::sift(const Ranges& rows, const Ranges& cols, const Held& in_rows, const Held& in_cols) {
  unsigned kinds = 0;
  for (const Cut& j : cols_ = numbered(cols)) {
    held_.push_back(static_cast<std::uint8_t>(in_cols(j)));
    kinds |= 1U << held_.back();
  }
  for (const Cut& i : kinds > 1 ? numbered(rows) : std::vector<Cut>()) {
    const unsigned here = in_rows(i);
    for (unsigned kind = 1; kind < rows_.size() && here != 0; ++kind) {
      if ((kinds & (1U << kind)) != 0 && (kind & here) != 0) rows_.at(kind).push_back(i);
    }
  }
  std::erase_if(cols_, [this](const Cut& j) { return this->rows(j).empty(); });
}

}  // namespace tegula::detail
