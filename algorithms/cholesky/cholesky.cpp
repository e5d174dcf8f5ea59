#include "algorithms/cholesky/cholesky.hpp"

#include <array>
#include <map>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/slivers.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/herk.hpp"
#include "codelets/elimination/potrf.hpp"
#include "codelets/entrywise/host.hpp"
#include "tiles/loops/step.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

Uplo triangle_of(Op op) { return op == Op::none ? Uplo::lower : Uplo::upper; }

/// What turns the rest of a panel into L.
TriangularAction division(Op op) { return {op == Op::none ? Side::right : Side::left, triangle_of(op), Op::adjoint}; }

/// Finds the first pivot that fails, and spares its rank the rest of the work.
class PivotWatch {
 public:
  /// A rank keeps one status, so that it has read each before the next is written.
  Window<Index> status_on(int rank) { return statuses_.try_emplace(rank, workspace<Index>(1, 1, rank)).first->second; }

  void read(Graph& graph, int priority, const Window<Index>& status, Index first) const {
    const auto look = [&graph, first, failed = failed_](Block<const Index> pivot) {
      if (pivot(0, 0) < 0) return;
      *failed = first + pivot(0, 0);
      graph.abandon();
    };
    graph.submit(priority, Visit<Index>{look}, status);
  }

  /// Collective. Waits. Other ranks go on with what is left, so they may fail too, but only later.
  std::optional<Index> first(Graph& graph) const {
    graph.wait();
    std::array<Index, 1> negated{-*failed_};
    graph.ranks().max(negated);
    return -negated[0] == none ? std::nullopt : std::optional(-negated[0]);
  }

 private:
  static constexpr Index none = INT64_MAX;
  std::map<int, Window<Index>> statuses_;
  std::shared_ptr<Index> failed_ = std::make_shared<Index>(none);
};

/// The part of L below a diagonal block. The upper triangle is the lower one of the adjoint, with every product turned
/// round. The updates read a copy, so that only its own entries travel, and none waits for a write to the rest of a
/// tile.
template <Scalar T>
class Column {
 public:
  Column(Graph& graph, const OpView<T>& a, Range p, Precision precision)
      : graph_(&graph), a_(a), p_(p), precision_(precision), in_place_(stands_alone(a.matrix, a.col_ranges(), p)) {
    const Range rest{p.end, a.matrix.rows()};
    const Tiled<T> panel = lower() ? a.matrix.block(rest, p) : a.matrix.block(p, rest);
    l_ = {in_place_ ? panel : allocate<T>(graph, panel.tiling()), a.op};
  }

  void solve(int priority, Range i) {
    graph_->submit(priority, Trsm<T>{division(a_.op)}, a_(p_, p_), a_(i, p_));
    if (!in_place_) copy(*graph_, priority, a_(i, p_), l(i));
  }

  void update(int priority, Range i, Range j) const {
    if (i == j) return graph_->submit(priority, Herk<T>{triangle_of(a_.op), a_.op, precision_}, l(j), a_(j, j));
    const Gemm<T> gemm{a_.op, lower() ? Op::adjoint : Op::none, -1, 1, precision_};
    graph_->submit(priority, gemm, l(lower() ? i : j), l(lower() ? j : i), a_(i, j));
  }

 private:
  [[nodiscard]] bool lower() const { return a_.op == Op::none; }
  [[nodiscard]] Window<T> l(Range i) const { return l_({i.begin - p_.end, i.end - p_.end}, {0, p_.size()}); }

  Graph* graph_;
  OpView<T> a_;
  Range p_;
  Precision precision_;
  bool in_place_;
  OpView<T> l_;
};

/// The same with a copy in slivers.
template <std::floating_point R>
class SlicedColumn {
 public:
  SlicedColumn(Graph& graph, const OpView<R>& a, Range p, Precision /*precision*/) : graph_(&graph), a_(a), p_(p) {}

  void solve(int priority, Range i) {
    const Window<R> slivers = slivers_for<R>({i.size(), p_.size()}, a_(i, p_).owner());
    graph_->submit(priority, TrsmAndPack<R>{division(a_.op)}, a_(p_, p_), a_(i, p_), slivers);
    pieces_.emplace(i.begin, slivers);
  }

  void update(int priority, Range i, Range j) const {
    const Window<R> c = a_(i, j);
    if (a_.op != Op::none) std::swap(i, j);
    const auto& [x_start, x] = *std::prev(pieces_.upper_bound(i.begin));
    const auto& [y_start, y] = *std::prev(pieces_.upper_bound(j.begin));
    const Part part = i == j ? triangle(triangle_of(a_.op)) : Part{};
    graph_->submit(priority, GemmPacked<R>{i.begin - x_start, j.begin - y_start, part}, x, y, Windows<R>{c});
  }

 private:
  Graph* graph_;
  OpView<R> a_;
  Range p_;
  std::map<Index, Window<R>> pieces_;  ///< By their first row.
};

template <class Panel, Scalar T>
std::optional<Index> eliminate(Graph& graph, const OpView<T>& a, Precision precision) {
  const Index n = a.matrix.rows();
  const Ranges rows = a.row_ranges();
  const Ranges columns = diagonal_ranges(a.matrix);
  PivotWatch monitor;
  a.matrix.drop_copies(graph);

  for (std::size_t k = 0; const Range p : cut_panels(columns, tuning::cholesky_panel(*graph.context()))) {
    const Window<Index> status = monitor.status_on(a(p, p).owner());
    graph.submit(panel_priority(k), Potrf<T>{triangle_of(a.op)}, a(p, p), status);
    monitor.read(graph, panel_priority(k), status, p.begin);
    Panel l(graph, a, p, precision);
    for (const Range i : clipped(rows, {p.end, n})) l.solve(panel_priority(k), i);
    graph.done_with(a(p, p));
    const auto owner = [&](Range i) { return a.owner(i, p); };
    const Concern mine(graph, clipped(rows, {p.end, n}), clipped(columns, {p.end, n}),
                       Oriented<T>{a.matrix, a.op != Op::none}, row_pieces(graph, owner), column_pieces(graph, owner));
    for (const Cut& j : mine.cols()) {
      l.update(update_priority(k, p, j), j, j);
      for (const Range i : mine.rows(j)) {
        if (i.end > j.end) l.update(update_priority(k, p, j), {std::max(i.begin, j.end), i.end}, j);
      }
    }
    ++k;
  }
  return monitor.first(graph);
}

}  // namespace

template <Scalar T>
std::optional<Index> factor_cholesky(Graph& graph, Uplo uplo, const Tiled<T>& matrix, Precision precision) {
  const OpView<T> a{matrix, uplo == Uplo::lower ? Op::none : Op::adjoint};
  if constexpr (!is_complex<T>) {
    if (prefers_slivers(graph)) return eliminate<SlicedColumn<T>>(graph, a, precision);
  }
  return eliminate<Column<T>>(graph, a, precision);
}

#define INSTANTIATE(T) template std::optional<Index> factor_cholesky<T>(Graph&, Uplo, const Tiled<T>&, Precision);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
