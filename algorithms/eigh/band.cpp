#include "algorithms/eigh/band.hpp"

#include "algorithms/eigh/hermitian_blocks.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/replicated.hpp"
#include "algorithms/two_stage/deferred_update.hpp"
#include "codelets/two_stage/complete_pair.hpp"

namespace tegula::detail {
namespace {

/// A = H^H A H for H = I - V T V^H. With U = V T:
///   Y = A U,   W = Y - V (U^H Y) / 2,   A -= V W^H + W V^H.
template <Scalar T>
void reflect_both_sides(const Step& k, const BandPanel<T>& h, const HermitianBlocks<T>& a,
                        DeferredUpdate<T>& deferred) {
  const Stripes& stripes = a.stripes();
  const Index w = h.t().cols;
  const Windows<T> u = h.scaled(stripes);
  const Windows<T> y = a.multiply(u);

  const Queue queue = k.reductions();
  deferred.correct(queue, Op::none, stripes, u, stripes, y);
  const Replicated<T> uhy(queue, sum_of_products(queue, stripes, {w, w}, y, u), stripes.roots());
  const Windows<T> vwv = stripes.each<T>([&](const Cut& i, int root) {
    Window<T> block = workspace<T>(i.size(), 3 * w, root);
    queue.submit(CompletePair<T>{0.5}, h.v(i), y[i.number], uhy.on(root), block);
    return block;
  });
  if (const auto due = deferred.add_hermitian(queue, stripes, vwv)) a.subtract(due->first, due->second);
}

}  // namespace

template <Scalar T>
Windows<T> reduce_to_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q) {
  graph.schedule_used().bandwidth = bandwidth;
  Windows<T> blocks;
  DeferredUpdate<T> deferred(graph, bandwidth);
  for (const Step k : steps(graph, even_cuts({0, a.rows()}, bandwidth))) {
    const Range rest{k.end, a.rows()};
    const Tiled<T> block = band_block(graph, a, k, bandwidth, blocks);
    copy(graph, a.block(k, k), block.row_range(0, k.size()), {.part = triangle(Uplo::lower)});
    deferred.apply(k.panel(), a, k, k, block.row_range(0, k.size()));
    if (rest.size() == 0) break;

    BandPanel<T> panel(k.panel(), a.block(rest, k).tiling());
    copy(graph, a.block(rest, k), panel.entries());
    deferred.apply(k.panel(), a, rest, k, panel.entries());
    copy(graph, panel.factor(), block.row_range(k.size(), block.rows()));
    if (q != nullptr) q->keep(graph, panel);
    reflect_both_sides(k, panel, {k, a.block(rest, rest), panel.entries()}, deferred);
  }
  return blocks;
}

#define INSTANTIATE(T) template Windows<T> reduce_to_band<T>(Graph&, const Tiled<T>&, Index, BandReflectors<T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
