#include "tiles/loops/tile_range.hpp"

#include <algorithm>

namespace tegula::detail {

std::vector<Cut> numbered(const Ranges& ranges) {
  std::vector<Cut> cuts;
  cuts.reserve(ranges.size());
  for (const Range range : ranges) cuts.push_back({range, cuts.size()});
  return cuts;
}

void TileRange::keep_all(const Ranges& rows, const Ranges& cols) {
  rows_[0] = numbered(rows);
  if (!rows.empty()) cols_ = numbered(cols);
}

void TileRange::sift(const Ranges& rows, const Ranges& cols, const Held& in_rows, const Held& in_cols) {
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

void TileRange::Iterator::enter_column() {
  if (cols_.empty()) return;
  const Cut& j = cols_.front();
  rows_ = range_->rows(j);
  on_diagonal_ = range_->lower_;
  if (on_diagonal_) rows_ = {std::ranges::upper_bound(rows_, j.end, {}, &Cut::end), rows_.end()};
}

std::pair<Cut, Cut> TileRange::Iterator::operator*() const {
  const Cut& j = cols_.front();
  Cut i = on_diagonal_ ? j : rows_.front();
  if (range_->lower_ && !on_diagonal_) i.begin = std::max(i.begin, j.end);
  return {i, j};
}

TileRange::Iterator& TileRange::Iterator::operator++() {
  if (!std::exchange(on_diagonal_, false)) rows_ = rows_.subspan(1);
  if (rows_.empty()) {
    cols_ = cols_.subspan(1);
    enter_column();
  }
  return *this;
}

}  // namespace tegula::detail
