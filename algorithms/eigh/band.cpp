#include "algorithms/eigh/band.hpp"

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/panels.hpp"
#include "algorithms/spectrum/band_update.hpp"
#include "codelets/complete_pair.hpp"
#include "codelets/flat_products.hpp"
#include "codelets/hemm.hpp"

namespace tegula::detail {
namespace {

/// The blocks of Y = U^H A, given those of U^H, each on the owner of its diagonal block. Diagonals of blocks go one
/// after another from the corner inwards: those of one are independent, and that is the order in which they are
/// updated.
template <Scalar T>
Windows<T> multiply_hermitian(Graph& graph, int priority, const Windows<T>& u, const Tiled<T>& a, const Ranges& cuts) {
  std::vector<PartialSums<T>> sums;
  for (const Window<T>& block : u) sums.emplace_back(block.shape(), block.owner());
  for (std::size_t distance = cuts.size(); distance-- > 0;) {
    for (std::size_t i = distance, j = 0; i < cuts.size(); ++i, ++j) {
      const Window<T> block = a(cuts[i], cuts[j]);
      const auto y = sums[j].term(block.owner(), 0);
      if (i == j) {
        graph.submit(priority, Hemm<T>{1, y.beta()}, u[j], block, y.sum);
      } else {
        const auto z = sums[i].term(block.owner(), 1);
        graph.submit(priority, MirroredProducts<T>{y.fresh, z.fresh}, block, u[i], y.sum, u[j], z.sum);
      }
    }
  }
  Windows<T> y;
  for (const PartialSums<T>& sum : sums) y.push_back(sum.total(graph, priority + 1));
  return y;
}

/// A = H^H A H for H = I - V T V^H. With U = V T and W = A U - V (U^H A U) / 2, that is A - V W^H - W V^H.
template <Scalar T>
void reflect_both_sides(Graph& graph, std::size_t step, const BandPanel<T>& h, const OuterUpdate<T>& update,
                        const Tiled<T>& a) {
  const int priority = update_priority(step);
  const Ranges cuts = diagonal_ranges(a);
  const Index w = h.t().cols;
  Windows<T> u;
  for (const Range i : cuts) u.push_back(h.scaled(i, a(i, i).owner()));
  const Windows<T> y = multiply_hermitian(graph, priority + 1, u, a, cuts);
  const Window<T> s = sum_of_products(graph, priority + 2, y, u);

  Windows<T> left;
  Windows<T> right;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const Window<T> x = workspace<T>(cuts[i].size(), 3 * w, u[i].owner());
    graph.submit(priority + 2, CompletePair<T>{0.5}, h.v(cuts[i]), y[i], s, x);
    left.push_back(update.prepare(priority + 3, x.col_range(0, 2 * w)));
    right.push_back(update.prepare(priority + 3, x.col_range(w, 2 * w)));
  }
  for (std::size_t j = 0; j < cuts.size(); ++j) {
    const int urgency = cuts[j].begin < w ? panel_priority(step + 1) : priority;
    update.subtract_hermitian(urgency, left[j], right[j], a(cuts[j], cuts[j]));
    for (std::size_t i = j + 1; i < cuts.size(); ++i) update.subtract(urgency, left[i], right[j], a(cuts[i], cuts[j]));
  }
  graph.done_with(h.t());
}

}  // namespace

template <Scalar T>
Windows<T> reduce_to_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q) {
  const Index n = a.rows();
  const OuterUpdate<T> update(graph);
  Windows<T> blocks;
  for (std::size_t step = 0; const Range p : even_cuts({0, n}, bandwidth)) {
    const Range rest{p.end, n};
    const Tiled<T> block = band_block(graph, a, p, bandwidth, blocks);
    copy(graph, a.block(p, p), block.row_range(0, p.size()), {.part = triangle(Uplo::lower)});
    if (rest.size() == 0) break;

    BandPanel<T> panel(graph, panel_priority(step), a.block(rest, p).tiling());
    copy(graph, a.block(rest, p), panel.entries());
    copy(graph, panel.factor(), block.row_range(p.size(), block.rows()));
    if (q != nullptr) q->keep(graph, panel);
    reflect_both_sides(graph, step++, panel, update, a.block(rest, rest));
  }
  return blocks;
}

#define INSTANTIATE(T) template Windows<T> reduce_to_band<T>(Graph&, const Tiled<T>&, Index, BandReflectors<T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
