#include "algorithms/two_stage/basis_rows.hpp"

#include <map>

#include "codelets/entrywise/fill.hpp"
#include "codelets/permutation/move_lines.hpp"
#include "codelets/tridiagonal/mix.hpp"
#include "tiles/tiling.hpp"

namespace tegula::detail {

template <std::floating_point R>
BasisRows<R>::BasisRows(Queue queue, Window<R> leaf)
    : queue_(queue), rows_(leaf.rows), owner_(leaf.owner()), blocks_{std::move(leaf)} {
  for (Index j = 0; j < rows_; ++j) places_.push_back({0, j});
}

template <std::floating_point R>
void BasisRows<R>::mix(const cpu::Mixing& mixing, Index first, Index task_columns, const std::vector<Index>* wanted) {
  std::vector<bool> nonzero(mixing.kept.size() + mixing.deflated.size());
  std::transform(places_.begin(), places_.end(), nonzero.begin() + first, [](Place place) { return place.block >= 0; });
  const auto gathered = std::make_shared<const cpu::Gathered>(mixing, nonzero);
  std::vector<Index> sources(static_cast<std::size_t>(gathered->width), -1);
  for (std::size_t j = 0; j < nonzero.size(); ++j) {
    if (nonzero[j]) sources[static_cast<std::size_t>(gathered->places[j])] = static_cast<Index>(j) - first;
  }
  const Window<R> y = workspace<R>(rows_, gathered->width, owner_);
  write(sources, y);
  if (!gathered->rotations.empty()) queue_.submit(RotateColumns<R>{gathered}, y);

  blocks_ = {y};
  places_.assign(mixing.kept.size(), {});
  for (const Index column : mixing.deflated) {
    const Index place = gathered->places[static_cast<std::size_t>(column)];
    places_.push_back({place < 0 ? -1 : 0, place});
  }

  const Index depth = std::ssize(gathered->cauchy.poles);
  const Index count = depth == 0 ? 0 : std::ssize(mixing.kept);
  Range roots = wanted == nullptr ? Range{0, count} : Range{count, 0};
  for (const Index j : wanted == nullptr ? std::span<const Index>() : *wanted) {
    if (j < count) roots = {std::min(roots.begin, j), std::max(roots.end, j + 1)};
  }
  if (roots.size() <= 0) return;
  for (const Range part : cut_panels({roots}, task_columns)) {
    for (Index j = 0; j < part.size(); ++j)
      places_[static_cast<std::size_t>(part.begin + j)] = {std::ssize(blocks_), j};
    blocks_.push_back(workspace<R>(rows_, part.size(), owner_));
    queue_.submit(MultiplyCauchy<R>{gathered, part.begin}, y.col_range(0, depth), blocks_.back());
  }
}

template <std::floating_point R>
void BasisRows<R>::write(std::span<const Index> columns, const Window<R>& to) const {
  std::map<Index, Moves> by_block;
  for (Index target = 0; const Index column : columns) {
    const Place place = column < 0 ? Place{} : places_[static_cast<std::size_t>(column)];
    Moves& moves = by_block[place.block];
    moves.sources.push_back(place.column);
    moves.targets.push_back(target++);
  }
  if (by_block.erase(-1) > 0) queue_.submit(Fill<R>{0, 0}, to);
  for (auto& [block, moves] : by_block) {
    queue_.submit(MoveLines<R>{Axis::columns, std::make_shared<Moves>(std::move(moves))},
                  blocks_[static_cast<std::size_t>(block)], to);
  }
}

template class BasisRows<float>;
template class BasisRows<double>;

}  // namespace tegula::detail
