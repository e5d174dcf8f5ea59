// The rows, or the columns, of the trailing matrix in a reduction to a band.
#pragma once

#include <functional>

#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {

/// Each stripe has a home, where its sums are added up and from where its factors are sent. The ranks that have blocks
/// of a stripe take turns at that. Those on the diagonal would not do: on a square grid they are few.
class Stripes {
 public:
  /// `owner(k, turn)` is the rank of a block of stripe k; `along` stripes, or `across` blocks, go once round the grid.
  /// A stripe is `near` if it concerns this rank other than through the homes of others.
  Stripes(const Ranges& cuts, int along, int across, const std::function<int(Range, std::size_t)>& owner,
          const std::function<bool(Range)>& near)
      : cuts_(cuts) {
    homes_.reserve(cuts.size());
    for (const Range cut : cuts) {
      const std::size_t k = homes_.size();
      homes_.push_back(owner(cut, k / static_cast<std::size_t>(along) % static_cast<std::size_t>(across)));
      if (near(cut)) near_.push_back({cut, k});
    }
  }

  [[nodiscard]] const Ranges& cuts() const { return cuts_; }
  [[nodiscard]] const std::vector<int>& homes() const { return homes_; }
  [[nodiscard]] const std::vector<Cut>& near() const { return near_; }

  /// A window for each stripe: `make(cut, home)` for those that are near.
  template <class T>
  [[nodiscard]] Windows<T> each(const auto& make) const {
    Windows<T> all(cuts_.size(), elsewhere<T>());
    for (const Cut& cut : near_) all[cut.number] = make(cut, homes_[cut.number]);
    return all;
  }

 private:
  Ranges cuts_;
  std::vector<int> homes_;
  std::vector<Cut> near_;
};

}  // namespace tegula::detail
