#include "algorithms/parts/norms.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "codelets/entrywise/host.hpp"
#include "codelets/entrywise/measure.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

Reduction reduction_for(Measure measure) {
  if (measure == Measure::sum) return Reduction::sum;
  return measure == Measure::euclidean ? Reduction::hypot : Reduction::max;
}

}  // namespace

template <Scalar T>
Measurement::Measurement(Graph& graph, const Tiled<T>& a, Measure measure, Lines lines, Part part)
    : graph_(&graph), how_(reduction_for(measure)), count_(lines == Lines::rows ? a.rows() : a.cols()) {
  if (a.empty()) count_ = 0;
  const auto add = [&](const Window<T>& window, Index row, Index col) {
    const MeasureLines<T> task{measure, lines, part.from(row, col)};
    if (!task.part.meets(window.shape())) return;
    const auto& piece = pieces_.emplace_back(std::make_shared<Piece>(Piece{lines == Lines::rows ? row : col, {}}));
    if (graph.context()->totals().gpus == 0)
      return graph.submit(0, MeasureOnHost<T>{task, {piece, &piece->sizes}}, window);
    const auto sizes = workspace<double>(lines == Lines::rows ? window.rows : window.cols, 1, window.owner());
    graph.submit(0, task, window, sizes);
    graph.submit(1, Visit<double>{[piece](Block<const double> x) { piece->sizes.assign(x.data, x.data + x.rows); }},
                 sizes);
  };
  if (graph.ranks().size() == 1 && a.is_in_one_tile()) {
    add(a.whole(), 0, 0);
    return;
  }
  const Concern mine = own_tiles(graph, a);
  for (const Cut& j : mine.cols()) {
    for (const Range i : mine.rows(j)) add(a(i, j), i.begin, j.begin);
  }
}

// The pieces are combined in the order of the tiles, then of the ranks, whatever order their tasks ran in.
Sizes Measurement::get() const {
  Sizes total;
  try {
    total.resize(static_cast<std::size_t>(count_));
  } catch (const std::bad_alloc&) {
    graph_->fail(Failure::current());
  }
  graph_->wait();
  for (const auto& piece : pieces_) {
    auto& [first, sizes] = *piece;
    std::ranges::replace_if(sizes, [](double x) { return std::isnan(x); }, std::numeric_limits<double>::infinity());
    reduce(how_, sizes, std::span(total).subspan(static_cast<std::size_t>(first)));
  }
  graph_->ranks().combine(how_, total);
  if (graph_->is_dry_run()) std::ranges::fill(total, 1);
  return total;
}

#define INSTANTIATE(T) template Measurement::Measurement(Graph&, const Tiled<T>&, Measure, Lines, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
