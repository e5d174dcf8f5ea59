#include "algorithms/parts/norms.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "codelets/entrywise/host.hpp"
#include "codelets/entrywise/measure.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

Reduction reduction_for(NormKind measure) {
  if (measure == NormKind::sum) return Reduction::sum;
  return measure == NormKind::euclidean ? Reduction::hypot : Reduction::max;
}

/// The sizes of one tile's lines.
struct TileSizes {
  Index first;
  Norms sizes;
};

template <Scalar T>
void measure_window(Graph& graph, const MeasureLines<T>& task, const Window<T>& window, std::shared_ptr<Norms> result) {
  if (graph.schedule().on_host) return graph.submit(MeasureOnHost<T>{task, std::move(result)}, window);
  const auto sizes = workspace<double>(task.axis == Axis::rows ? window.rows : window.cols, 1, window.owner());
  const auto keep = [result](Block<const double> x) { result->assign(x.data, x.data + x.rows); };
  graph.submit(task, window, sizes);
  Queue(graph).continuation().submit(Visit<double>{keep}, sizes);
}

// The tiles' sizes are combined in the order of the tiles, then of the ranks, whatever order their tasks ran in.
Future<Norms> combine_sizes(Graph& graph, std::vector<std::shared_ptr<TileSizes>> tiles, Index count, Reduction how,
                            double expected) {
  Norms zeros;
  try {
    zeros.resize(static_cast<std::size_t>(count));
  } catch (const std::bad_alloc&) {
    graph.fail(Failure::current());
  }
  auto combine = [how, all = std::move(tiles), total = std::move(zeros)](const Communicator& ranks) mutable {
    for (const auto& tile : all) {
      auto& [first, sizes] = *tile;
      std::ranges::replace_if(sizes, [](double x) { return std::isnan(x); }, std::numeric_limits<double>::infinity());
      reduce(how, sizes, std::span(total).subspan(static_cast<std::size_t>(first)));
    }
    ranks.combine(how, total);
    return std::move(total);
  };
  return {graph, std::move(combine), [expected](Norms& sizes) { std::ranges::fill(sizes, expected); }};
}

}  // namespace

template <Scalar T>
Future<Norms> norms(Graph& graph, const Tiled<T>& a, NormKind measure, Axis axis, Part part, double expected) {
  std::vector<std::shared_ptr<TileSizes>> tiles;
  const auto add = [&](const Window<T>& window, Index row, Index col) {
    const MeasureLines<T> task{measure, axis, part.from(row, col)};
    if (!task.part.meets(window.shape())) return;
    const auto& tile = tiles.emplace_back(std::make_shared<TileSizes>(TileSizes{axis == Axis::rows ? row : col, {}}));
    measure_window(graph, task, window, {tile, &tile->sizes});
  };
  if (graph.ranks().size() == 1 && a.is_in_one_tile()) {
    add(a.whole(), 0, 0);
  } else {
    for (const auto [i, j] : tiles_to_read(graph, a)) add(a(i, j), i.begin, j.begin);
  }
  const Index count = axis == Axis::rows ? a.rows() : a.cols();
  return combine_sizes(graph, std::move(tiles), a.empty() ? 0 : count, reduction_for(measure), expected);
}

#define INSTANTIATE(T) template Future<Norms> norms<T>(Graph&, const Tiled<T>&, NormKind, Axis, Part, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
