#include "algorithms/two_stage/sweeps.hpp"

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/two_stage/chase.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// Tile by tile, since a packed message would make the columns wait for each other.
template <Scalar T>
void copy_halo(Graph& graph, const Tiled<T>& from, const Tiled<T>& to) {
  for (const auto [i, j] : tiles_to_write(graph, to, from)) copy(graph, from(i, j), to(i, j));
}

}  // namespace

template <Scalar T>
Sweeps<T>::Sweeps(const Schedule& schedule, const Band& band, const Distribution& distribution)
    : band_(band), distribution_(distribution) {
  const Index group = tuning::chased_sweeps(schedule, band.order, distribution);
  const Index count = distribution.grid.rows == 1 ? 1 : 2 * distribution.grid.rows;
  const Index height = std::max((band.order + count - 1) / count, band.width + group);
  slabs_ = even_cuts({0, band.order}, height);
  const Index most = tuning::applied_sweeps(schedule, distribution);
  bundle_size_ = (count == 1 ? most : std::min(most, height - band.width)) / group * group;
}

template <Scalar T>
int Sweeps<T>::grid_row(std::size_t slab) const {
  return std::min(static_cast<int>(slab), (2 * distribution_.grid.rows) - 1 - static_cast<int>(slab));
}

// A step belongs to the slab in which the bundle's first sweep starts it.
template <Scalar T>
void Sweeps<T>::keep(Queue queue, Range sweeps, const Window<T>& reflectors, bool stays) {
  const Index b = band_.width;
  if (sweeps.begin % bundle_size_ == 0) {
    Bundle& bundle =
        bundles_.emplace_back(Bundle{{sweeps.begin, std::min(sweeps.begin + bundle_size_, band_.order - 1)}, {}});
    const auto steps_before = [&](Index row) { return std::max<Index>(row - sweeps.begin + b - 2, 0) / b; };
    for (const Range slab : slabs_) {
      const Range steps{steps_before(slab.begin), steps_before(slab.end)};
      const int owner = stays ? reflectors.owner()
                              : rank_at(distribution_, grid_row(bundle.pieces.size()),
                                        static_cast<int>(std::ssize(bundles_) % distribution_.grid.cols));
      bundle.pieces.push_back({steps, workspace<T>(bundle.sweeps.size() * b, steps.size(), owner)});
    }
  }
  const Index row = (sweeps.begin - bundles_.back().sweeps.begin) * b;
  for (const auto& [steps, piece] : bundles_.back().pieces) {
    const Index count = std::min(steps.end, reflectors.cols) - steps.begin;
    if (count > 0) send(queue, reflectors.col_range(steps.begin, count), piece.block(row, 0, reflectors.rows, count));
  }
}

template <Scalar T>
void Sweeps<T>::apply(Graph& graph, Tiled<T> from, const Tiled<T>& to) && {
  const Index n = band_.order;
  const Index b = band_.width;
  const Index width = tuning::swept_columns(graph.schedule(), distribution_.tile, to.cols());
  std::vector<Tiled<T>> parts;
  for (const Range slab : slabs_) {
    const Index height = std::min(slab.end + bundle_size_ + b, n) - slab.begin;
    Distribution row{{height, width}, {1, distribution_.grid.cols}};
    for (int q = 0; q < row.grid.cols; ++q) row.ranks.push_back(rank_at(distribution_, grid_row(parts.size()), q));
    parts.push_back(allocate<T>(graph, {height, to.cols()}, row));
    copy(graph, from.row_range(slab.begin, slab.end), parts.back().row_range(0, slab.size()));
  }
  from = {};

  for (int turn = 1; !bundles_.empty(); bundles_.pop_back(), ++turn) {
    const auto& [sweeps, pieces] = bundles_.back();
    for (std::size_t k = 0; k < slabs_.size(); ++k) {
      const auto& [steps, reflectors] = pieces[k];
      if (steps.size() == 0) continue;
      const Index height = slabs_[k].size();
      const Range rows{sweeps.begin + 1 + (steps.begin * b) - slabs_[k].begin,
                       std::min(sweeps.end + (steps.end * b), n) - slabs_[k].begin};
      const Index over = rows.end - height;
      if (over > 0) copy_halo(graph, parts[k + 1].row_range(0, over), parts[k].row_range(height, rows.end));
      const Tiled<T> c = parts[k].row_range(rows.begin, rows.end);
      broadcast(in_turn(graph, turn), reflectors, c);
      for (const auto [i, j] : tiles_to_write(graph, c, by_row(graph, [&](Range /*i*/) { return reflectors.owner(); })))
        in_turn(graph, turn).submit(ApplySweeps<T>{b}, reflectors, c(i, j));
      if (over > 0) copy_halo(graph, parts[k].row_range(height, rows.end), parts[k + 1].row_range(0, over));
    }
  }
  for (std::size_t k = 0; k < slabs_.size(); ++k)
    copy(graph, parts[k].row_range(0, slabs_[k].size()), to.row_range(slabs_[k].begin, slabs_[k].end));
}

#define INSTANTIATE(T) template class Sweeps<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
