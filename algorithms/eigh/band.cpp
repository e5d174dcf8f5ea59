#include "algorithms/eigh/band.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/two_stage/band_update.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/blas/flat_products.hpp"
#include "codelets/blas/hemm.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/two_stage/complete_pair.hpp"
#include "tiles/loops/step.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// Joins neighbouring stretches of the diagonal, within a row of tiles, into stripes of up to `most` rows.
template <Scalar T>
Ranges joined(const Ranges& stretches, const Tiled<T>& a, Index most) {
  Ranges stripes;
  for (const Range stretch : stretches) {
    const auto& rows = a.tiling().rows;
    if (stripes.empty() || stretch.end - stripes.back().begin > most ||
        rows.find(stretch.begin) != rows.find(stripes.back().begin)) {
      stripes.push_back(stretch);
    }
    stripes.back().end = stretch.end;
  }
  return stripes;
}

/// The trailing matrix in blocks, which are a stripe high and no wider than a tile. Only the lower triangle counts.
template <Scalar T>
class Blocks {
 public:
  Blocks(const Tiled<T>& a, const BandPanel<T>& h)
      : columns_(diagonal_ranges(a)),
        stripes_(
            joined(columns_, a, tuning::stripe_rows(a.rows(), a.distribution())), a.distribution().grid.rows,
            a.distribution().grid.cols, [&](Range i, std::size_t turn) { return a.owner(i, columns_[turn]); },
            [&](Range i) { return a.holds_rows(i) || a.holds_cols(i) || h.entries().holds_rows(i); }) {
    for (std::size_t k = 0; const Range j : columns_) {
      if (j.begin == stripes_.cuts()[k].end) ++k;
      crossed_.push_back({stripes_.cuts()[k], k});
    }
  }

  [[nodiscard]] const Stripes& stripes() const { return stripes_; }
  /// The stripe in which a column meets the diagonal.
  [[nodiscard]] const Cut& crossed_by(const Cut& j) const { return crossed_[j.number]; }

  /// For tasks that take the pieces of a block's stripe, and of the one that its column crosses.
  [[nodiscard]] Concern concern(const Graph& graph, const Tiled<T>& a, const Windows<T>& pieces) const {
    const auto of_column = [&](const Cut& j) { return pieces[crossed_by(j).number].owner(); };
    return {graph, stripes_.cuts(), columns_, a, row_pieces(graph, owner_in(pieces)), column_pieces(graph, of_column)};
  }

 private:
  Ranges columns_;
  Stripes stripes_;
  std::vector<Cut> crossed_;
};

/// The stripes of Y = U^H A, given those of U^H, each on the same rank. Diagonals of blocks go one after another from
/// the corner inwards: those of one are nearly independent, and that is the order in which they are updated.
template <Scalar T>
Windows<T> multiply_hermitian(Graph& graph, int priority, const Windows<T>& u, const Tiled<T>& a,
                              const Blocks<T>& blocks) {
  const Stripes& stripes = blocks.stripes();
  const Ranges& cuts = stripes.cuts();
  std::vector<PartialSums<T>> sums;
  sums.reserve(cuts.size());
  for (const Window<T>& block : u) sums.emplace_back(block.shape(), block.owner());
  std::vector<std::vector<Cut>> diagonals(cuts.size());
  const Concern mine = blocks.concern(graph, a, u);
  for (const Cut& j : mine.cols()) {
    for (const Cut& i : mine.rows(j)) {
      if (i.end > j.begin) diagonals[i.number - blocks.crossed_by(j).number].push_back(j);
    }
  }

  const auto part = [&](const Window<T>& piece, std::size_t k, Range r) {
    return piece.col_range(r.begin - cuts[k].begin, r.size());
  };
  const auto term = [&](std::size_t k, Range r, int owner, int chain) {
    auto [sum, fresh] = sums[k].term(owner, chain);
    if (r != cuts[k] && std::exchange(fresh, false)) graph.submit(priority, Fill<T>{0, 0}, sum);
    return typename PartialSums<T>::Term{part(sum, k, r), fresh};
  };
  for (std::size_t distance = cuts.size(); distance-- > 0;) {
    const auto chain = static_cast<int>(2 * (distance % tuning::chains(a.rows(), a.distribution())));
    for (const Cut& j : diagonals[distance]) {
      const std::size_t k = blocks.crossed_by(j).number;
      const Range i{std::max(cuts[k + distance].begin, j.end), cuts[k + distance].end};
      const int owner = a.owner(cuts[k + distance], j);
      if (i.size() > 0) {
        const auto y = term(k, j, owner, chain);
        const auto z = term(k + distance, i, owner, chain + 1);
        graph.submit(priority, MirroredProducts<T>{y.fresh, z.fresh}, a(i, j), part(u[k + distance], k + distance, i),
                     y.sum, part(u[k], k, j), z.sum);
      }
      if (distance == 0) {
        const auto y = term(k, j, owner, chain);
        graph.submit(priority, Hemm<T>{1, y.beta()}, part(u[k], k, j), a(j, j), y.sum);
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
  const Index w = h.t().cols;
  const Blocks<T> blocks(a, h);
  const Stripes& stripes = blocks.stripes();

  const Windows<T> u = h.scaled(stripes);
  const Windows<T> y = multiply_hermitian(graph, priority + 1, u, a, blocks);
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

  const Concern mine = blocks.concern(graph, a, u);
  for (const Cut& j : mine.cols()) {
    const int urgency = j.begin < w ? panel_priority(step + 1) : priority;
    const Cut& k = blocks.crossed_by(j);
    const Index first = j.begin - k.begin;
    update.subtract_hermitian(urgency, left[k.number], right[k.number], first, a({j.begin, k.end}, j));
    for (const Cut& i : mine.rows(j)) {
      if (i.number > k.number) update.subtract(urgency, left[i.number], right[k.number], first, a(i, j));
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
