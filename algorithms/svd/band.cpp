// A step clears a panel's columns from the left with I - V T V^H, and then its rows from the right with I - P S P^H.
// The rest of A is only read for the two, and then gets both in one update:
//   Y = (V T)^H A,   Z = (A - V Y) P S,   A -= [V, Z] [Y^H, P]^H.
#include "algorithms/svd/band.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/two_stage/band_update.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/blas/flat_products.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/two_stage/complete_pair.hpp"
#include "tiles/loops/step.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// What a step works on, from the first row of its panel down and right of the panel.
template <Scalar T>
class Trailing {
 public:
  /// The first rows are those of the left panel. The columns are cut as the rows of the right one too.
  Trailing(Graph& graph, std::size_t step, const Tiled<T>& a, const BandPanel<T>& left, const BandPanel<T>& right)
      : graph_(&graph),
        step_(step),
        a_(a),
        left_(&left),
        right_(&right),
        top_(right.entries().cols()),
        row_cuts_(cut_panels(a.row_ranges(), tuning::product_rows(a.distribution().tile))),
        col_cuts_(common_cuts(a.col_ranges(), right.entries().row_ranges())),
        cols_(columns()) {}

  /// Finds Y, and writes to the right panel the adjoint of the first rows, as the reflection from the left leaves them.
  void project() {
    const Tiled<T>& panel = right_->entries();
    const Windows<T> u = left_->scaled(rows(row_cuts_));
    copy(*graph_, a_.row_range(0, top_), panel, transform_of(Op::adjoint));
    y_ = product(Op::none, u, row_cuts_, cols_);

    const Window<T> head = workspace<T>(top_, top_, left_->t().owner());
    copy(*graph_, priority() + 2, left_->v({0, top_}), head);
    const Broadcast<T> v(*graph_, priority() + 2, head, panel.owners());
    for (const Cut& j : cols_.near()) {
      const Window<T> block = panel(j, {0, top_});
      graph_->submit(priority() + 2, Gemm<T>{Op::adjoint, Op::adjoint, -1, 1}, y_[j.number], v.on(block.owner()),
                     block);
    }
  }

  /// Finds Z, and updates the rows below the first.
  void reflect(const OuterUpdate<T>& update) {
    const Index w = right_->t().cols;
    const Windows<T> ps = right_->scaled(cols_);
    const Windows<T> by_column = cols_.each<T>([&](const Cut& j, int home) {
      const Window<T> pair = workspace<T>(j.size(), top_ + w, home);
      copy(*graph_, priority() + 2, y_[j.number], pair.col_range(0, top_), transform_of(Op::adjoint));
      copy(*graph_, priority() + 2, right_->v(j), pair.col_range(top_, w));
      return update.prepare(priority() + 3, pair);
    });

    const Stripes lower = rows(clipped(row_cuts_, {top_, a_.rows()}));
    const Broadcast<T> middle(*graph_, priority() + 2,
                              sum_of_products(*graph_, priority() + 2, cols_, {top_, w}, y_, ps), lower.homes());
    const Windows<T> z = product(Op::adjoint, ps, col_cuts_, lower);
    const Windows<T> by_row = lower.each<T>([&](const Cut& i, int home) {
      const Window<T> pair = workspace<T>(i.size(), top_ + w, home);
      graph_->submit(priority() + 2, CompletePair<T>{1}, left_->v(i), z[i.number], middle.on(home), pair);
      return update.prepare(priority() + 3, pair);
    });

    const Concern mine(*graph_, lower.cuts(), col_cuts_, a_, row_pieces(*graph_, owner_in(by_row)),
                       column_pieces(*graph_, owner_in(by_column)));
    for (const Cut& j : mine.cols()) {
      const int urgency = j.begin < top_ ? panel_priority(step_ + 1) : priority();
      for (const Cut& i : mine.rows(j)) update.subtract(urgency, by_row[i.number], by_column[j.number], 0, a_(i, j));
    }
  }

 private:
  [[nodiscard]] int priority() const { return update_priority(step_); }

  [[nodiscard]] Stripes rows(const Ranges& cuts) const {
    const auto [p, q] = a_.distribution().grid;
    return {cuts, p, q, [&](Range i, std::size_t turn) { return a_.owner(i, col_cuts_[turn % col_cuts_.size()]); },
            [&](Range i) { return a_.holds_rows(i) || left_->entries().holds_rows(i); }};
  }

  [[nodiscard]] Stripes columns() const {
    const auto [p, q] = a_.distribution().grid;
    return {col_cuts_, q, p, [&](Range j, std::size_t turn) { return a_.owner(row_cuts_[turn % row_cuts_.size()], j); },
            [&](Range j) { return a_.holds_cols(j) || right_->entries().holds_rows(j); }};
  }

  /// X op(A) in each stripe of the columns of op(A), for an X that is cut at `cuts`.
  [[nodiscard]] Windows<T> product(Op op, const Windows<T>& x, const Ranges& cuts, const Stripes& stripes) const {
    const std::size_t chains = tuning::chains(a_.rows(), a_.distribution());
    const bool turned = op != Op::none;
    const Index height = (turned ? right_ : left_)->t().cols;
    const Concern mine(*graph_, cuts, stripes.cuts(), Oriented<T>{a_, turned}, row_pieces(*graph_, owner_in(x)));
    Windows<T> products(stripes.cuts().size(), elsewhere<T>());
    for (const Cut& line : mine.cols()) {
      PartialSums<T> sums({height, line.size()}, stripes.homes()[line.number]);
      for (const Cut& k : mine.rows(line)) {
        const Window<T> block = turned ? a_(line, k) : a_(k, line);
        const auto term = sums.term(block.owner(), static_cast<int>(k.number % chains));
        graph_->submit(priority() + 1, FlatProduct<T>{op, term.fresh}, x[k.number], block, term.sum);
      }
      const Tiled<T> blocks = turned ? a_.row_range(line.begin, line.end) : a_.col_range(line.begin, line.end);
      if (!blocks.holds_any()) continue;
      sums.expect(blocks.owners());
      products[line.number] = std::move(sums).total(*graph_, priority() + 2);
    }
    // A rank that is sent a product must know its shape.
    return stripes.each<T>([&](const Cut& line, int home) {
      return products[line.number].owner() == home ? products[line.number] : workspace<T>(height, line.size(), home);
    });
  }

  Graph* graph_;
  std::size_t step_;
  Tiled<T> a_;
  const BandPanel<T>* left_;
  const BandPanel<T>* right_;
  Index top_;
  Ranges row_cuts_;
  Ranges col_cuts_;
  Stripes cols_;
  Windows<T> y_;
};

}  // namespace

template <Scalar T>
Windows<T> reduce_to_upper_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q,
                                BandReflectors<T>* p) {
  const auto [m, n] = a.shape();
  const OuterUpdate<T> update(graph);
  a.drop_copies(graph);
  Windows<T> blocks;
  for (std::size_t step = 0; const Range k : even_cuts({0, n}, bandwidth)) {
    const Tiled<T> block = band_block(graph, a, k, bandwidth, blocks);
    BandPanel<T> left(graph, panel_priority(step), below(a, k.begin, k).tiling());
    copy(graph, below(a, k.begin, k), left.entries());
    copy(graph, left.factor(), block.row_range(0, k.size()), transform_of(Op::adjoint));

    if (const Range rest{k.end, n}; rest.size() > 0) {
      BandPanel<T> right(graph, panel_priority(step), a.block(rest, k).tiling());
      Trailing<T> trailing(graph, step++, a.block({k.begin, m}, rest), left, right);
      trailing.project();
      copy(graph, right.factor(), block.row_range(k.size(), block.rows()));
      trailing.reflect(update);
      if (p != nullptr) p->keep(graph, right);
    }
    if (q != nullptr) q->keep(graph, left);
  }
  return blocks;
}

#define INSTANTIATE(T) \
  template Windows<T> reduce_to_upper_band<T>(Graph&, const Tiled<T>&, Index, BandReflectors<T>*, BandReflectors<T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
