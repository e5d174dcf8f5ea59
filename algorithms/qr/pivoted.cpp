#include "algorithms/qr/pivoted.hpp"

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/all_gather.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/parts/row_swaps.hpp"
#include "algorithms/parts/tournament.hpp"
#include "codelets/permutation/pivots.hpp"
#include "codelets/qr/factor_pivoted.hpp"
#include "runtime/digest.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

/// One column of tiles with the given rows.
template <Scalar T>
Tiled<T> allocate_panel(Graph& graph, const Partition& rows, Distribution distribution, Index cols) {
  distribution.tile.cols = cols;
  return allocate<T>(graph, Tiling{{rows.extent(), 0}, rows, {}, distribution}.with_cols(cols));
}

template <Scalar T>
void draw_sketch(Graph& graph, const Tiled<T>& a, const Tiled<T>& g, const Tiled<T>& sketch, std::uint64_t seed) {
  generate(graph, g, uniform<T>(seed));
  const PanelStrips<T> strips(graph, g, tuning::qr_strip(g.rows(), g.distribution()));
  for (const Range j : a.col_ranges()) {
    const Window<T> product = strips.project(graph, below(a, 0, j), Precision::full);
    copy(Queue(graph).continuation(), product, sketch(j, {0, g.cols()}), transform_of(Op::adjoint));
  }
}

/// Collective. Waits. The swaps that bring the best `count` rows to the top.
template <Scalar T>
std::vector<Index> choose(Queue queue, const Tiled<T>& sketch, Index count) {
  const Winners<T> nominees =
      tournament(queue, PanelStrips<T>(queue, sketch, tuning::qr_strip(sketch.rows(), sketch.distribution())));
  const auto list = [&](Index cols) { return workspace<Index>(count, cols, nominees.rows.owner()); };
  const Window<Index> order = list(1);
  const Window<Index> chosen = list(1);
  const Window<Index> plan = list(plan_columns);
  queue.submit(RankRows<T>{}, nominees.rows, order);
  queue.submit(PickNames{}, order, Windows<Index>{nominees.names}, chosen);
  queue.submit(PlanSwaps{plan_source}, chosen, plan);
  SwapList swaps(queue.graph(), count, sketch.rows());
  swaps.add(queue, 0, plan.col_range(plan_swap, 1));
  return swaps.result().get();
}

/// Collective. Waits. In the cache, a sketch costs more than the norms of the columns themselves.
template <Scalar T>
Permutation factor_one_tile(Graph& graph, const Tiled<T>& a, Householder<T>& q) {
  const Window<T> whole = a.whole();
  const auto tau = workspace<T>(std::min(a.rows(), a.cols()), 1, whole.owner());
  const auto swaps = workspace<Index>(tau.rows, 1, whole.owner());
  graph.submit(FactorPivoted<T>{}, whole, tau, swaps);
  AllGather<T> scalars(graph);
  scalars.add(tau);
  SwapList list(graph, tau.rows, a.cols());
  list.add(graph, 0, swaps);
  const auto chosen = list.result();
  q = Householder<T>(graph, a, scalars.result().get());
  return from_swaps(a.cols(), chosen.get());
}

}  // namespace

template <Scalar T>
Permutation factor_pivoted(Graph& graph, const Tiled<T>& a, Householder<T>& q, std::uint64_t seed,
                           const Ranges& stages) {
  const auto [m, n] = a.shape();
  if (a.empty()) return {};
  if (stages.size() <= 1 && a.row_ranges().size() + a.col_ranges().size() == 2 &&
      tuning::pivots_in_cache(graph.schedule(), a.shape()))
    return factor_one_tile(graph, a, q);
  const Index widest = std::min(
      {tuning::pivoted_panel(graph.schedule(), a.shape(), a.distribution()), a.distribution().tile.cols, m, n});
  const Tiling tiling = a.tiling();
  const Tiled<T> g = allocate_panel<T>(graph, tiling.rows, a.distribution(), widest + tuning::oversampling);
  const Tiled<T> sketch = allocate_panel<T>(graph, tiling.cols, transposed(a.distribution()), g.cols());

  std::vector<Index> swaps;
  std::size_t steps_taken = 0;
  for (const Range stage : stages.empty() ? Ranges{{0, m}} : stages) {
    const Ranges panels = cut_panels(clipped(diagonal_ranges(a), stage), widest);
    if (panels.empty()) break;
    draw_sketch(graph, below(a, stage.begin, {stage.begin, n}), g.row_range(stage.begin, m),
                sketch.row_range(stage.begin, n), seed = scramble(seed));

    for (const Step k : factorization_steps(graph, panels, std::exchange(steps_taken, steps_taken + panels.size()))) {
      const Index first = k.begin;
      const Index next = k.end;
      const std::vector<Index> chosen = choose(k.panel(), sketch.row_range(first, n), k.size());
      for (const Index column : chosen) swaps.push_back(first + column);
      const Permutation order = from_swaps(n - first, chosen);
      permute(k.panel(), Axis::columns, order, below(a, 0, {first, n}));
      if (k == panels.back()) {
        q.advance(k);
        break;
      }
      permute(k.panel(), Axis::rows, order, sketch.row_range(first, n));
      q.advance(k, g);

      // Copies of just these rows travel to the sketch.
      const Tiled<T> rest = sketch.row_range(next, n);
      const Tiled<T> r12 = allocate_panel<T>(graph, rest.tiling().rows, rest.distribution(), k.size());
      const Tiled<T> g1 = allocate<T>(graph, g.row_range(first, next).tiling());
      copy(graph, a.block(k, {next, n}), r12, transform_of(Op::adjoint));
      copy(graph, g.row_range(first, next), g1);
      multiply<T>(graph, -1, {r12}, {g1}, 1, rest);
    }
  }
  return from_swaps(n, swaps);
}

#define INSTANTIATE(T) \
  template Permutation factor_pivoted<T>(Graph&, const Tiled<T>&, Householder<T>&, std::uint64_t, const Ranges&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
