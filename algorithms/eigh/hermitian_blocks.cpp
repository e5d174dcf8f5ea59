#include "algorithms/eigh/hermitian_blocks.hpp"

#include "algorithms/two_stage/tuning.hpp"
#include "codelets/blas/flat_products.hpp"
#include "codelets/blas/hemm.hpp"
#include "codelets/entrywise/fill.hpp"

namespace tegula::detail {
namespace {

/// Joins neighbouring stretches of the diagonal, within a row of tiles, into stripes of up to `most` rows.
template <Scalar T>
Ranges joined(const Ranges& stretches, const Tiled<T>& a, Index most) {
  Ranges stripes;
  const Partition rows = a.tiling().rows;
  for (const Range stretch : stretches) {
    if (stripes.empty() || stretch.end - stripes.back().begin > most ||
        rows.find(stretch.begin) != rows.find(stripes.back().begin)) {
      stripes.push_back(stretch);
    }
    stripes.back().end = stretch.end;
  }
  return stripes;
}

}  // namespace

template <Scalar T>
HermitianBlocks<T>::HermitianBlocks(const Step& k, const Tiled<T>& a, const Tiled<T>& panel)
    : k_(k),
      a_(a),
      width_(panel.cols()),
      columns_(diagonal_ranges(a)),
      stripes_(OpView<T>{a}, joined(columns_, a, tuning::stripe_rows(k.graph().schedule(), a.rows(), a.distribution())),
               columns_, panel, true) {
  for (std::size_t i = 0; const Range j : columns_) {
    if (j.begin == stripes_.cuts()[i].end) ++i;
    crossed_.push_back({stripes_.cuts()[i], i});
  }
}

// Diagonals of blocks go one after another from the corner inwards: those of one are nearly independent, and that is
// the order in which they are updated.
template <Scalar T>
Windows<T> HermitianBlocks<T>::multiply(const Windows<T>& u) const {
  const Queue queue = k_.products();
  const Ranges& cuts = stripes_.cuts();
  for (const Cut& i : stripes_) broadcast(queue, u[i.number], a_.block(i, {0, i.end}), below(a_, i.begin, i));
  std::vector<std::vector<Cut>> diagonals(cuts.size());
  for (const auto [i, j] : blocks_to_read(k_.graph(), cuts, columns_, a_, by_stripe(), by_mirrored_stripe())) {
    if (i.end > j.begin) diagonals[i.number - crossed_[j.number].number].push_back(j);
  }

  RowReduction<T> sums(stripes_, width_);
  const auto part = [&](const Window<T>& piece, std::size_t k, Range r) {
    return piece.col_range(r.begin - cuts[k].begin, r.size());
  };
  const auto term = [&](std::size_t k, Range r, const Patch& block, std::size_t chain) {
    auto [sum, fresh] = sums.term(k, block, chain);
    if (r != cuts[k] && std::exchange(fresh, false)) queue.submit(Fill<T>{0, 0}, sum);
    return typename PartialSums<T>::Term{part(sum, k, r), fresh};
  };
  for (std::size_t distance = cuts.size(); distance-- > 0;) {
    const std::size_t chain = 2 * (distance % tuning::chains(a_.rows(), a_.distribution()));
    for (const Cut& j : diagonals[distance]) {
      const std::size_t k = crossed_[j.number].number;
      const Range i{std::max(cuts[k + distance].begin, j.end), cuts[k + distance].end};
      const Window<T> block = a_(cuts[k + distance], j);
      if (i.size() > 0) {
        const auto y = term(k, j, block, chain);
        const auto z = term(k + distance, i, block, chain + 1);
        queue.submit(MirroredProducts<T>{y.fresh, z.fresh}, a_(i, j), part(u[k + distance], k + distance, i), y.sum,
                     part(u[k], k, j), z.sum);
      }
      if (distance == 0) {
        const auto y = term(k, j, block, chain);
        queue.submit(Hemm<T>{1, y.beta()}, part(u[k], k, j), a_(j, j), y.sum);
      }
    }
  }
  for (const Cut& i : stripes_)
    sums.reduce(k_.reductions(), i.number, below(a_, i.begin, i), a_.block(i, {0, i.begin}));
  return sums.result();
}

template <Scalar T>
void HermitianBlocks<T>::subtract(const Panel<T>& vw, const Panel<T>& wv) const {
  const TileRange blocks =
      blocks_to_write<T>(k_.graph(), stripes_.cuts(), columns_, {a_}, by_stripe(), by_mirrored_stripe());
  vw.broadcast_with(wv, lower_rows_of<T>({a_}), lower_columns_of<T>({a_}));
  for (const Cut& j : blocks.cols()) {
    const Queue queue = j.begin < width_ ? k_.lookahead() : k_.trailing();
    const Range top{j.begin, crossed_[j.number].end};
    her2k(queue, vw(top), wv(j), a_(top, j));
    for (const Range i : blocks.rows(j)) {
      if (i.begin >= top.end) gemm(queue, vw(i), wv(j), a_(i, j));
    }
  }
}

#define INSTANTIATE(T) template class HermitianBlocks<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
