#include "algorithms/eigh/band.hpp"

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/panels.hpp"
#include "algorithms/spectrum/band_update.hpp"
#include "algorithms/spectrum/tuning.hpp"
#include "codelets/complete_pair.hpp"
#include "codelets/flat_products.hpp"
#include "codelets/hemm.hpp"
#include "tiles/concern.hpp"

namespace tegula::detail {
namespace {

/// The blocks of Y = U^H A, given those of U^H, each on the same rank. Diagonals of blocks go one after another from
/// the corner inwards: those of one are independent, and that is the order in which they are updated.
template <Scalar T>
Windows<T> multiply_hermitian(Graph& graph, int priority, const Windows<T>& u, const Tiled<T>& a,
                              const Stripes& stripes) {
  const Ranges& cuts = stripes.cuts();
  std::vector<PartialSums<T>> sums;
  sums.reserve(cuts.size());
  for (const Window<T>& block : u) sums.emplace_back(block.shape(), block.owner());
  std::vector<std::vector<std::size_t>> diagonals(cuts.size());
  const Concern mine(graph, cuts, cuts, a, row_pieces(graph, owner_in(u)), column_pieces(graph, owner_in(u)));
  for (const Cut& j : mine.cols()) {
    for (const Cut& i : mine.rows(j)) {
      if (i.number >= j.number) diagonals[i.number - j.number].push_back(j.number);
    }
  }

  for (std::size_t distance = cuts.size(); distance-- > 0;) {
    const auto chain = static_cast<int>(2 * (distance % tuning::chains(a.rows(), a.distribution())));
    for (const std::size_t j : diagonals[distance]) {
      const std::size_t i = j + distance;
      const Window<T> block = a(cuts[i], cuts[j]);
      const auto y = sums[j].term(block.owner(), chain);
      if (i == j) {
        graph.submit(priority, Hemm<T>{1, y.beta()}, u[j], block, y.sum);
      } else {
        const auto z = sums[i].term(block.owner(), chain + 1);
        graph.submit(priority, MirroredProducts<T>{y.fresh, z.fresh}, block, u[i], y.sum, u[j], z.sum);
      }
    }
  }
  return stripes.each<T>([&](const Cut& k, int /*home*/) {
    sums[k.number].expect(below(a, k.begin, k).owners());
    sums[k.number].expect(a.block(k, {0, k.begin}).owners());
    return std::move(sums[k.number]).total(graph, priority + 1);
  });
}

/// A = H^H A H for H = I - V T V^H. With U = V T and W = A U - V (U^H A U) / 2, that is A - V W^H - W V^H.
template <Scalar T>
void reflect_both_sides(Graph& graph, std::size_t step, const BandPanel<T>& h, const OuterUpdate<T>& update,
                        const Tiled<T>& a) {
  const int priority = update_priority(step);
  const Ranges cuts = diagonal_ranges(a);
  const Index w = h.t().cols;
  const Grid grid = a.distribution().grid;
  const Stripes stripes(
      cuts, grid.rows, grid.cols, [&](Range i, std::size_t turn) { return a.owner(i, cuts[turn]); },
      [&](Range i) { return a.holds_rows(i) || a.holds_cols(i) || h.entries().holds_rows(i); });

  const Windows<T> u = h.scaled(stripes);
  const Windows<T> y = multiply_hermitian(graph, priority + 1, u, a, stripes);
  const Broadcast<T> s(graph, priority + 2, sum_of_products(graph, priority + 2, stripes, {w, w}, y, u),
                       stripes.homes());
  const Windows<T> pairs = stripes.each<T>([&](const Cut& i, int home) {
    Window<T> x = workspace<T>(i.size(), 3 * w, home);
    graph.submit(priority + 2, CompletePair<T>{0.5}, h.v(i), y[i.number], s.on(home), x);
    return x;
  });
  const auto factors = [&](Index first) {
    return stripes.each<T>([&](const Cut& i, int /*home*/) {
      return update.prepare(priority + 3, pairs[i.number].col_range(first, 2 * w));
    });
  };
  const Windows<T> left = factors(0);
  const Windows<T> right = factors(w);

  const Concern mine(graph, cuts, cuts, a, row_pieces(graph, owner_in(u)), column_pieces(graph, owner_in(u)));
  for (const Cut& j : mine.cols()) {
    const int urgency = j.begin < w ? panel_priority(step + 1) : priority;
    update.subtract_hermitian(urgency, left[j.number], right[j.number], a(j, j));
    for (const Cut& i : mine.rows(j)) {
      if (i.number > j.number) update.subtract(urgency, left[i.number], right[j.number], a(i, j));
    }
  }
}

}  // namespace

template <Scalar T>
Windows<T> reduce_to_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q) {
  const Index n = a.rows();
  const OuterUpdate<T> update(graph);
  a.drop_copies(graph);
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
