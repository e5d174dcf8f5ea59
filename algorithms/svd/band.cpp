// A step clears a panel's columns from the left with I - V T V^H, and then its rows from the right with I - P S P^H.
// The rest of A is only read for the two, and then gets both in one update:
//   Y = (V T)^H A,   Z = (A - V Y) P S,   A -= [V, Z] [Y^H, P]^H.
#include "algorithms/svd/band.hpp"

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/panels.hpp"
#include "algorithms/spectrum/band_update.hpp"
#include "algorithms/spectrum/tuning.hpp"
#include "codelets/complete_pair.hpp"
#include "codelets/flat_products.hpp"
#include "codelets/gemm.hpp"

namespace tegula::detail {
namespace {

/// What a step works on, from the first row of its panel down and right of the panel.
template <Scalar T>
class Trailing {
 public:
  /// The first `top` rows are those of the panel. The columns are cut as the rows of `row_panel` too.
  Trailing(Graph& graph, std::size_t step, const Tiled<T>& a, Index top, const Tiled<T>& row_panel)
      : graph_(&graph),
        step_(step),
        a_(a),
        top_(top),
        rows_(cut_panels(a.row_ranges(), tuning::product_rows(a.distribution().tile))),
        cols_(common_cuts(a.col_ranges(), row_panel.row_ranges())) {}

  /// Finds Y, and writes the adjoint of the panel's rows as the reflection from the left leaves them.
  void project(const BandPanel<T>& left, const Tiled<T>& row_panel) {
    Windows<T> u;
    for (const Range i : rows_) u.push_back(left.scaled(i, a_(i, cols_.front()).owner()));
    copy(*graph_, a_.row_range(0, top_), row_panel, transform_of(Op::adjoint));
    for (const Range j : cols_) {
      y_.push_back(product(Op::none, u, rows_, j, y_.size()));
      graph_->submit(priority() + 2, Gemm<T>{Op::adjoint, Op::adjoint, -1, 1}, y_.back(), left.v({0, top_}),
                     row_panel(j, {0, top_}));
    }
  }

  /// Finds Z, and updates the rows below the panel.
  void reflect(const BandPanel<T>& left, const BandPanel<T>& right, const OuterUpdate<T>& update) {
    const Index w = right.t().cols;
    Windows<T> ps;
    Windows<T> by_column;
    for (std::size_t k = 0; k < cols_.size(); ++k) {
      ps.push_back(right.scaled(cols_[k], y_[k].owner()));
      const Window<T> pair = workspace<T>(cols_[k].size(), top_ + w, y_[k].owner());
      copy(*graph_, priority() + 2, y_[k], pair.col_range(0, top_), transform_of(Op::adjoint));
      copy(*graph_, priority() + 2, right.v(cols_[k]), pair.col_range(top_, w));
      by_column.push_back(update.prepare(priority() + 3, pair));
    }
    const Window<T> middle = sum_of_products(*graph_, priority() + 2, y_, ps);

    const Ranges rows = clipped(rows_, {top_, a_.rows()});
    Windows<T> by_row;
    for (const Range i : rows) {
      const Window<T> z = product(Op::adjoint, ps, cols_, i, by_row.size());
      const Window<T> pair = workspace<T>(i.size(), top_ + w, z.owner());
      graph_->submit(priority() + 2, CompletePair<T>{1}, left.v(i), z, middle, pair);
      by_row.push_back(update.prepare(priority() + 3, pair));
    }
    for (std::size_t j = 0; j < cols_.size(); ++j) {
      const int urgency = cols_[j].begin < top_ ? panel_priority(step_ + 1) : priority();
      for (std::size_t i = 0; i < rows.size(); ++i)
        update.subtract(urgency, by_row[i], by_column[j], a_(rows[i], cols_[j]));
    }
    graph_->done_with(left.t());
    graph_->done_with(right.t());
  }

 private:
  [[nodiscard]] int priority() const { return update_priority(step_); }

  /// The columns `line` of X op(A), for an X that is cut at `cuts`. The ranks that add to it own it in turn.
  [[nodiscard]] Window<T> product(Op op, const Windows<T>& x, const Ranges& cuts, Range line, std::size_t turn) const {
    const auto block = [&](Range cut) { return op == Op::none ? a_(cut, line) : a_(line, cut); };
    PartialSums<T> sums({x.front().rows, line.size()}, block(cuts[turn % cuts.size()]).owner());
    for (std::size_t k = 0; k < cuts.size(); ++k) {
      const auto term = sums.term(block(cuts[k]).owner());
      graph_->submit(priority() + 1, FlatProduct<T>{op, term.fresh}, x[k], block(cuts[k]), term.sum);
    }
    return sums.total(*graph_, priority() + 2);
  }

  Graph* graph_;
  std::size_t step_;
  Tiled<T> a_;
  Index top_;
  Ranges rows_;
  Ranges cols_;
  Windows<T> y_;
};

}  // namespace

template <Scalar T>
Windows<T> reduce_to_upper_band(Graph& graph, const Tiled<T>& a, Index bandwidth, BandReflectors<T>* q,
                                BandReflectors<T>* p) {
  const auto [m, n] = a.shape();
  const OuterUpdate<T> update(graph);
  Windows<T> blocks;
  for (std::size_t step = 0; const Range k : even_cuts({0, n}, bandwidth)) {
    const Tiled<T> block = band_block(graph, a, k, bandwidth, blocks);
    BandPanel<T> left(graph, panel_priority(step), below(a, k.begin, k).tiling());
    copy(graph, below(a, k.begin, k), left.entries());
    copy(graph, left.factor(), block.row_range(0, k.size()), transform_of(Op::adjoint));

    if (const Range rest{k.end, n}; rest.size() > 0) {
      BandPanel<T> right(graph, panel_priority(step), a.block(rest, k).tiling());
      Trailing<T> trailing(graph, step++, a.block({k.begin, m}, rest), k.size(), right.entries());
      trailing.project(left, right.entries());
      copy(graph, right.factor(), block.row_range(k.size(), block.rows()));
      trailing.reflect(left, right, update);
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
