#include "algorithms/parts/panel_strips.hpp"

#include <algorithm>

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "codelets/qr/larfb.hpp"

namespace tegula::detail {
namespace {

Index height(const Ranges& rows) {
  Index sum = 0;
  for (const Range range : rows) sum += range.size();
  return sum;
}

/// Cuts a list of tiles' rows into bundles.
std::vector<Ranges> bundles(const Ranges& rows, tuning::Bundle limit, TileSize tile) {
  std::vector<Ranges> all;
  for (const Range range : rows) {
    if (all.empty() || std::ssize(all.back()) == limit.tiles ||
        height(all.back()) + range.size() > limit.most_rows(tile)) {
      all.emplace_back();
    }
    all.back().push_back(range);
  }
  return all;
}

/// The rows of each rank, starting with the owner of the first.
template <Scalar T>
std::vector<Ranges> rows_by_rank(const Tiled<T>& panel) {
  std::vector<int> places;
  std::vector<Ranges> rows;
  for (const auto& [range, place] : panel.tiling().rows.pieces) {
    const auto at = static_cast<std::size_t>(std::ranges::find(places, place) - places.begin());
    if (at == places.size()) {
      places.push_back(place);
      rows.emplace_back();
    }
    rows[at].push_back(range);
  }
  return rows;
}

}  // namespace

template <Scalar T>
PanelStrips<T>::PanelStrips(Queue queue, const Tiled<T>& panel, tuning::Bundle strip, Part part) {
  const Range cols{0, panel.cols()};
  const TileSize tile = panel.distribution().tile;
  for (const Ranges& local : rows_by_rank(panel)) {
    for (const Ranges& rows : bundles(local, strip, tile)) {
      strips_.push_back({rows, workspace<T>(height(rows), panel.cols(), panel.owner(rows.front(), cols))});
      for (Index row = 0;
           const Ranges& group : bundles(rows, tuning::group(panel.rows(), panel.distribution()), tile)) {
        groups_.push_back({group, strips_.back().v.row_range(row, height(group))});
        row += height(group);
      }
      if (!queue.graph().involves(strips_.back().v.owner())) continue;
      is_here_ = true;
      for_each_tile(strips_.back(), [&](Range i, const Window<T>& v) {
        copy(queue, panel(i, cols), v, {.part = part.from(i.begin, 0)});
      });
    }
  }
}

template <Scalar T>
Windows<T> PanelStrips<T>::renew() {
  Windows<T> old;
  for (auto group = groups_.begin(); Rows & strip : strips_) {
    old.push_back(std::exchange(strip.v, workspace<T>(strip.v.rows, strip.v.cols, strip.v.owner())));
    for (; group != groups_.end() && group->v.tile == old.back().tile; ++group) group->v.tile = strip.v.tile;
  }
  return old;
}

template <Scalar T>
void PanelStrips<T>::share(Queue queue, const Patch& window) const {
  std::vector<int> ranks;
  ranks.reserve(strips_.size());
  for (const Rows& strip : strips_) ranks.push_back(strip.v.owner());
  queue.broadcast(window, ranks);
}

template <Scalar T>
void PanelStrips<T>::gathered(Queue queue, const std::function<void(const Window<T>&)>& work) const {
  Index rows = 0;
  for (const Rows& strip : strips_) rows += strip.v.rows;
  const Window<T> whole = workspace<T>(rows, strips_.front().v.cols, strips_.front().v.owner());
  for (const bool back : {false, true}) {
    if (back) work(whole);
    for (const Rows& strip : strips_) {
      for_each_tile(strip, [&](Range i, const Window<T>& v) {
        const Window<T> there = whole.row_range(i.begin, i.size());
        copy(queue, back ? there : v, back ? v : there);
      });
    }
  }
}

template <Scalar T>
void PanelStrips<T>::broadcast(Queue queue, const Tiled<T>& c) const {
  for (const auto& [rows, v] : strips_) detail::broadcast(queue, v, c.block(rows.front(), {0, c.cols()}));
}

template <Scalar T>
void PanelStrips<T>::for_each_tile(const Rows& rows, const std::function<void(Range, const Window<T>&)>& visit) {
  for (Index row = 0; const Range i : rows.ranges) {
    visit(i, rows.v.row_range(row, i.size()));
    row += i.size();
  }
}

template <Scalar T>
void PanelStrips<T>::write_back(Queue queue, const Tiled<T>& panel, Part part) const {
  if (in_place_) return;
  panel.drop_copies(queue.graph());
  for (const Rows& strip : strips_) {
    if (!queue.graph().involves(strip.v.owner())) continue;
    for_each_tile(strip, [&](Range i, const Window<T>& v) {
      copy(queue, v, panel(i, {0, v.cols}), {.part = part.from(i.begin, 0)});
    });
  }
}

template <Scalar T>
Window<T> PanelStrips<T>::project(Queue queue, const Tiled<T>& c, Precision precision) const {
  Windows<T> partial;
  for (const auto& [rows, v] : groups_) {
    const int owner = c.owner(rows.front(), {0, c.cols()});
    partial.push_back(workspace<T>(v.cols, c.cols(), owner));
    if (queue.graph().involves(v.owner(), owner))
      queue.submit(InnerProduct<T>{precision}, v, c(rows, {0, c.cols()}), partial.back());
  }
  return sum(queue.continuation(), std::move(partial));
}

template <Scalar T>
void PanelStrips<T>::subtract(Queue queue, const Window<T>& w, const Tiled<T>& c, Precision precision) const {
  detail::broadcast(queue, w, c);
  for (const auto& [rows, v] : groups_) {
    if (queue.graph().involves(v.owner(), w.owner(), c.owner(rows.front(), {0, c.cols()})))
      queue.submit(RankUpdate<T>{precision}, v, w, c(rows, {0, c.cols()}));
  }
}

template <Scalar T>
Ranges PanelStrips<T>::columns_to_update(const Graph& graph, const Tiled<T>& c, Index first) const {
  c.col_range(std::min(first, c.cols()), c.cols()).drop_copies(graph);
  Ranges columns = clipped(c.col_ranges(), {first, c.cols()});
  if (!is_here_) std::erase_if(columns, [&](Range j) { return !below(c, 0, j).holds_any(); });
  return columns;
}

#define INSTANTIATE(T) template class PanelStrips<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
