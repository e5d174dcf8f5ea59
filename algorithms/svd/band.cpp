// A step clears a panel's columns from the left with I - V T V^H, and then its rows from the right with I - P S P^H.
// The rest of A is only read for the two, and then gets both in one update:
//   Y = (V T)^H A,   Z = (A - V Y) P S,   A -= [V, Z] [Y^H, P]^H.
#include "algorithms/svd/band.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/replicated.hpp"
#include "algorithms/two_stage/deferred_update.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/blas/flat_products.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/two_stage/complete_pair.hpp"

namespace tegula::detail {
namespace {

/// What a step works on, from the first row of its panel down and right of the panel.
template <Scalar T>
class Trailing {
 public:
  /// The first rows are those of the left panel. The columns are cut as the rows of the right one too.
  Trailing(const Step& k, const Tiled<T>& a, const BandPanel<T>& left, const BandPanel<T>& right,
           DeferredUpdate<T>& deferred)
      : k_(k),
        a_(a),
        left_(&left),
        right_(&right),
        deferred_(&deferred),
        top_(right.entries().cols()),
        row_cuts_(cut_panels(a.row_ranges(), tuning::product_rows(k.graph().schedule(), a.distribution().tile))),
        col_cuts_(common_cuts(a.col_ranges(), right.entries().row_ranges())),
        cols_(OpView<T>{a, Op::adjoint}, col_cuts_, row_cuts_, right.entries()) {}

  /// Finds Y, and writes to the right panel the adjoint of the first rows, as the reflection from the left leaves them.
  void project() {
    const Queue queue = k_.reductions();
    const Tiled<T>& panel = right_->entries();
    const Stripes all = rows_from(0);
    const Windows<T> u = left_->scaled(all);
    copy(k_.graph(), a_.row_range(0, top_), panel, transform_of(Op::adjoint));
    deferred_->apply(queue, a_, {0, top_}, {0, a_.cols()}, panel, Op::adjoint);
    y_ = product(u, left_->t().cols, all, {a_}, cols_);

    const Window<T> head = workspace<T>(top_, top_, left_->t().owner());
    copy(queue, left_->v({0, top_}), head);
    const Replicated<T> v(queue, head, panel.owners());
    for (const Cut& j : cols_) {
      const Window<T> block = panel(j, {0, top_});
      queue.submit(Gemm<T>{Op::adjoint, Op::adjoint, -1, 1}, y_[j.number], v.on(block.owner()), block);
    }
  }

  /// Finds Z, and updates the rows below the first.
  void reflect() {
    const Queue queue = k_.reductions();
    const Index w = right_->t().cols;
    const Windows<T> ps = right_->scaled(cols_);
    const Windows<T> yp = cols_.each<T>([&](const Cut& j, int root) {
      Window<T> pair = workspace<T>(j.size(), top_ + w, root);
      copy(queue, y_[j.number], pair.col_range(0, top_), transform_of(Op::adjoint));
      copy(queue, right_->v(j), pair.col_range(top_, w));
      return pair;
    });

    const Stripes lower = rows_from(top_);
    const Replicated<T> yps(queue, sum_of_products(queue, cols_, {top_, w}, y_, ps), lower.roots());
    const Windows<T> aps = product(ps, w, cols_, {a_, Op::adjoint}, lower);
    const Windows<T> vz = lower.each<T>([&](const Cut& i, int root) {
      Window<T> pair = workspace<T>(i.size(), top_ + w, root);
      queue.submit(CompletePair<T>{1}, left_->v(i), aps[i.number], yps.on(root), pair);
      return pair;
    });

    const auto due = deferred_->add(queue, lower, vz, cols_, yp);
    if (!due) return;
    const Graph& graph = k_.graph();
    due->first.broadcast(rows_of<T>({a_}));
    due->second.broadcast(rows_of<T>({a_.row_range(top_, a_.rows()), Op::adjoint}));
    for (const auto [i, j] : blocks_to_write<T>(graph, lower.cuts(), col_cuts_, {a_}, by_row(graph, lower.root_of()),
                                                by_column(graph, cols_.root_of())))
      gemm(j.begin < top_ ? k_.lookahead() : k_.trailing(), due->first(i), due->second(j), a_(i, j));
  }

 private:
  [[nodiscard]] Stripes rows_from(Index first) const {
    return {OpView<T>{a_}, clipped(row_cuts_, {first, a_.rows()}), col_cuts_, left_->entries()};
  }

  /// X op(A), for an X of so many rows. `rows` and `cols` are the stripes of op(A).
  [[nodiscard]] Windows<T> product(const Windows<T>& x, Index height, const Stripes& rows, const OpView<T>& a,
                                   const Stripes& cols) const {
    const std::size_t chains = tuning::chains(a_.rows(), a_.distribution());
    const TileRange blocks =
        blocks_to_read(k_.graph(), rows.cuts(), cols.cuts(), a, by_row(k_.graph(), rows.root_of()));
    for (const Cut& i : rows) broadcast(k_.products(), x[i.number], rows_of(a)(i));
    RowReduction<T> sums(cols, height);
    for (const Cut& j : blocks.cols()) {
      for (const Cut& i : blocks.rows(j)) {
        const auto term = sums.term(j.number, a(i, j), i.number % chains);
        k_.products().submit(FlatProduct<T>{a.op, term.fresh}, x[i.number], a(i, j), term.sum);
      }
      sums.reduce(k_.reductions(), j.number, a.stored({0, a.rows()}, j));
    }
    Windows<T> result = sums.result();
    deferred_->correct(k_.reductions(), a.op, rows, x, cols, result);
    return result;
  }

  Step k_;
  Tiled<T> a_;
  const BandPanel<T>* left_;
  const BandPanel<T>* right_;
  DeferredUpdate<T>* deferred_;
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
  graph.schedule_used().bandwidth = bandwidth;
  Windows<T> blocks;
  DeferredUpdate<T> deferred(graph, bandwidth);
  for (const Step k : steps(graph, even_cuts({0, n}, bandwidth))) {
    const Tiled<T> block = band_block(graph, a, k, bandwidth, blocks);
    BandPanel<T> left(k.panel(), below(a, k.begin, k).tiling());
    copy(graph, below(a, k.begin, k), left.entries());
    deferred.apply(k.panel(), a, {k.begin, m}, k, left.entries());
    copy(graph, left.factor(), block.row_range(0, k.size()), transform_of(Op::adjoint));

    if (const Range rest{k.end, n}; rest.size() > 0) {
      BandPanel<T> right(k.panel(), a.block(rest, k).tiling());
      Trailing<T> trailing(k, a.block({k.begin, m}, rest), left, right, deferred);
      trailing.project();
      copy(graph, right.factor(), block.row_range(k.size(), block.rows()));
      trailing.reflect();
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
