#include "tiles/tiled.hpp"

#include <fmt/core.h>

#include <tegula/error.hpp>

namespace tegula::detail {

void check_capacity(const Team& team, Shape shape, std::size_t element) {
  const double bytes = shape.area() * static_cast<double>(element);
  const auto memory = static_cast<double>(team.totals().memory);
  if (bytes > memory) {
    throw ResourceError(fmt::format("out of memory: a {} x {} matrix needs {:.3g} GB, and there are {:.3g} GB in all",
                                    shape.rows, shape.cols, bytes / 1e9, memory / 1e9));
  }
}

TileSet::TileSet(std::shared_ptr<Team> team, Tiling tiling, std::size_t element,
                 const std::function<Home(Index, Index)>& home)
    : team_(std::move(team)), tiling_(std::move(tiling)), borrowed_(home) {
  const int rank = team_->ranks().rank();
  for (std::size_t j = 0; j < tiling_.cols.pieces.size(); ++j) {
    for (std::size_t i = 0; i < tiling_.rows.pieces.size(); ++i) {
      const Range rows = tiling_.rows.pieces[i].range;
      const Range cols = tiling_.cols.pieces[j].range;
      const int owner = tiling_.owner(i, j);
      tiles_.push_back(std::make_shared<Tile>(Shape{rows.size(), cols.size()}, element, owner,
                                              home && owner == rank ? home(rows.begin, cols.begin) : Home{}));
    }
  }
}

TileSet::TileSet(Graph& graph, Tiling tiling, std::size_t element, double share)
    : TileSet(graph.team(), std::move(tiling), element, nullptr) {
  on_gpus_ = graph.keeps_to_gpus();
  double bytes = 0;
  for (const auto& tile : tiles_) bytes += tile->owner() == graph.rank() ? static_cast<double>(tile->bytes()) : 0;
  try {
    const auto needed = static_cast<std::size_t>(bytes * share);
    team_->reserve(needed, tiling_.distribution.grid.rows * tiling_.distribution.grid.cols);
    reserved_ = needed;
  } catch (const ResourceError&) {
    graph.fail(Failure::current());
  }
}

TileSet::~TileSet() { team_->unreserve(reserved_); }

Patch TileSet::patch(Range rows, Range cols) const {
  const std::size_t i = tiling_.rows.find(rows.begin);
  const std::size_t j = tiling_.cols.find(cols.begin);
  return {tiles_[i + (j * tiling_.rows.pieces.size())], rows.begin - tiling_.rows.pieces[i].range.begin,
          cols.begin - tiling_.cols.pieces[j].range.begin, rows.size(), cols.size()};
}

}  // namespace tegula::detail
