#include "algorithms/ldl/ldl.hpp"

#include "algorithms/ldl/tuning.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "algorithms/parts/panel.hpp"
#include "algorithms/parts/symmetric_permutation.hpp"
#include "algorithms/parts/tournament.hpp"

namespace tegula::detail {
namespace {

/// The columns of the panel that starts here. It ends where a tile does, or an even part of one.
template <Scalar T>
Range panel_from(const Graph& graph, const Tiled<T>& a, Index first) {
  const Ranges cuts = panels_of(a, graph.schedule().pivot_block);
  const Index usual = std::ranges::max(cuts, {}, &Range::size).size();
  const auto last =
      std::ranges::lower_bound(cuts, first + std::max(usual / 2, tuning::narrowest_ldl_panel), {}, &Range::end);
  return {first, last == cuts.end() ? a.cols() : last->end};
}

/// A, or a copy if it spans several columns of tiles.
template <Scalar T>
Tiled<T> in_one_tile_column(Graph& graph, const Tiled<T>& a) {
  if (a.col_ranges().size() <= 1) return a;
  const Tiled<T> copied = allocate<T>(graph, a.tiling().with_one_column(a.cols()));
  copy(graph, a, copied);
  return copied;
}

/// A panel that has been factored beside A, which is not changed.
template <Scalar T>
class TrialPanel {
 public:
  TrialPanel(const Step& k, const Tiled<T>& a, Op mirror)
      : columns(k), top(k.panel(), diagonal_block(k, a), mirror), sizes_(multipliers(k, a, mirror)) {}

  /// Collective. Waits. The columns before the first pivot that has a multiplier above the bound.
  [[nodiscard]] Index passed(double bound) const {
    const Norms sizes = sizes_.get();
    const Index first_large = std::ranges::find_if(sizes, [&](double size) { return size > bound; }) - sizes.begin();
    if (first_large == std::ssize(sizes)) return columns.size();
    return first_large > 0 && top.d().order_at(first_large - 1) == 2 ? first_large - 1 : first_large;
  }

  const Range columns;
  const PivotedBlock<T> top;
  Tiled<T> l;  ///< Under the block, as is X = L D.
  Tiled<T> x;

 private:
  static Tiled<T> diagonal_block(const Step& k, const Tiled<T>& a) {
    const Tiled<T> block =
        allocate<T>(k.graph(), a.block(k, k).tiling().with_one_column(k.size()).with_one_row(k.size()));
    copy(k.graph(), a.block(k, k), block, {.part = triangle(Uplo::lower)});
    return block;
  }

  Future<Norms> multipliers(const Step& k, const Tiled<T>& a, Op mirror) {
    Graph& graph = k.graph();
    const Tiled<T> rest = in_one_tile_column(graph, below(a, k.end, k));
    l = allocate<T>(graph, rest.tiling());
    x = allocate<T>(graph, rest.tiling());
    for (const Patch& block : {Patch(top.l.whole()), Patch(top.pivots), Patch(top.order)})
      broadcast(k.panel(), block, rest);
    for (const auto [i, j] : tiles_to_write(graph, l, by_row(graph, [&](Range /*i*/) { return top.x.owner(); })))
      k.panel().submit(LdlMultipliers<T>{mirror}, top.l.whole(), top.pivots, top.order, rest(i, j), l(i, j), x(i, j));
    return norms(graph, l, NormKind::largest_part, Axis::columns);
  }

  Future<Norms> sizes_;
};

/// Ranges, with one more cut, from a line on.
Ranges cut_at(const Ranges& ranges, Index first, Index cut) {
  Ranges all = clipped(ranges, {first, cut});
  for (const Range range : clipped(ranges, {cut, INT64_MAX})) all.push_back(range);
  return all;
}

/// Writes the step's columns of L, which are the first of the trial's, and updates the rest of A with them.
template <Scalar T>
void eliminate(const Step& k, const TrialPanel<T>& trial, const Tiled<T>& a) {
  Graph& graph = k.graph();
  const Range kept{0, k.size()};
  const Index end = trial.columns.end;
  Panel<T> l(k.panel());
  Panel<T> x(k.panel());
  if (k.end < end) {
    l.add({k.end, end}, trial.top.l({k.size(), trial.columns.size()}, kept));
    x.add({k.end, end}, trial.top.x.block(k.size(), 0, end - k.end, k.size()));
  }
  for (const Range i : trial.l.row_ranges()) {
    l.add({end + i.begin, end + i.end}, trial.l(i, kept));
    x.add({end + i.begin, end + i.end}, trial.x(i, kept));
  }
  copy(graph, trial.top.l.col_range(0, k.size()), a.block(trial.columns, k));
  copy(graph, trial.l.col_range(0, k.size()), below(a, end, k));

  l.broadcast(lower_rows_of<T>({a}, k.end));
  x.broadcast(lower_columns_of<T>({a}));
  const Index next_end = panel_from(graph, a, k.end).end;
  for (const auto [i, j] :
       blocks_to_write<T>(graph, cut_at(a.row_ranges(), k.end, end), cut_at(diagonal_ranges(a), k.end, end), {a},
                          by_row(graph, l.owners()), by_column(graph, x.owners()))
           .lower()) {
    const Queue queue = j.begin < next_end ? k.lookahead() : k.trailing();
    if (i == j) gemmt(queue, l(j), x(j), a(j, j));
    if (i != j) gemm(queue, l(i), x(j), a(i, j));
  }
}

/// Collective. Waits. The permutation of the trailing matrix that puts a partner for each of its first columns
/// after those.
template <Scalar T>
Permutation with_partners(Graph& graph, const Tiled<T>& trailing, Index count) {
  const Tiled<T> columns = in_one_tile_column(graph, below(trailing, count, {0, count}));
  const PanelStrips<T> strips(graph, columns, tuning::lu_strip(columns.rows(), columns.distribution(), false));
  SwapList list(graph, count, columns.rows());
  list.add(graph, 0, tournament(graph, strips).names);
  std::vector<Index> partners = list.result().get();
  for (Index& row : partners) row += count;
  return placing(trailing.rows(), partners, count);
}

}  // namespace

template <Scalar T>
LdlPivots<T> factor_ldl(Graph& graph, const Tiled<T>& a, Op mirror) {
  const Index n = a.rows();
  LdlPivots<T> found{from_swaps(n), {}};
  std::size_t number = 0;
  for (int fruitless = 0; found.d.size() < n; ++number) {
    const Index first = found.d.size();
    const Range columns = panel_from(graph, a, first);
    const TrialPanel<T> trial(Step(graph, {columns, number}), a, mirror);
    const Index count = trial.passed(tuning::largest_multiplier(fruitless));
    const Index failed = columns.size() - count;
    fruitless = count == 0 ? fruitless + 1 : 0;

    // The kept columns are about to be overwritten, so within the trailing matrix only the others need their places.
    const Permutation order = trial.top.permutation();
    permute_tail(found.permutation, order, first);
    permute(graph, Axis::rows, order, a.block(columns, {0, first}));
    permute_symmetrically(graph, placing(columns.size(), {order.begin() + count, order.end()}, count),
                          below(a, first, {first, n}), 0, mirror);
    const BlockDiagonal<T> d = trial.top.d();
    found.d.diagonal.insert(found.d.diagonal.end(), d.diagonal.begin(), d.diagonal.begin() + count);
    found.d.subdiagonal.insert(found.d.subdiagonal.end(), d.subdiagonal.begin(), d.subdiagonal.begin() + count);
    for (const Step k : factorization_steps(graph, clipped({columns}, {first, first + count}), number))
      eliminate(k, trial, a);

    const Range next = panel_from(graph, a, first + count);
    if (next.end == n || !tuning::needs_partners(failed, columns.size())) continue;
    const Permutation partners =
        with_partners(graph, below(a, next.begin, {next.begin, n}), std::min(failed, next.size() / 2));
    permute_tail(found.permutation, partners, next.begin);
    permute_symmetrically(graph, partners, a, next.begin, mirror);
  }
  return found;
}

#define INSTANTIATE(T) template LdlPivots<T> factor_ldl<T>(Graph&, const Tiled<T>&, Op);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
