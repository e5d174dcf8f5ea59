#include "algorithms/elimination/cholesky.hpp"

#include <array>
#include <map>

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/panels.hpp"
#include "algorithms/basic/products.hpp"
#include "algorithms/basic/tuning.hpp"
#include "codelets/gemm.hpp"
#include "codelets/herk.hpp"
#include "codelets/host.hpp"
#include "codelets/potrf.hpp"

namespace tegula::detail {
namespace {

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

}  // namespace

// The upper triangle is the lower one of the adjoint, with every product turned round. A panel is copied out of the
// matrix, so that only its own entries travel, and no update waits for a write to the rest of its tiles.
template <Scalar T>
std::optional<Index> factor_cholesky(Graph& graph, Uplo uplo, const Tiled<T>& matrix, Precision precision) {
  const bool lower = uplo == Uplo::lower;
  const Op op = lower ? Op::none : Op::adjoint;
  const Factor<T> a{matrix, op};
  const Trsm<T> trsm{{lower ? Side::right : Side::left, uplo, Op::adjoint}};
  const Gemm<T> gemm{op, lower ? Op::adjoint : Op::none, -1, 1, precision};
  const Index n = matrix.rows();
  const Ranges rows = a.row_ranges();
  const Ranges columns = diagonal_ranges(matrix);
  PivotWatch watch;

  for (std::size_t k = 0;
       const Range p : cut_panels(columns, tuning::elimination_panel(*graph.team(), matrix.shape()))) {
    const Window<Index> status = watch.status_on(a(p, p).owner());
    graph.submit(panel_priority(k), Potrf<T>{uplo}, a(p, p), status);
    watch.read(graph, panel_priority(k), status, p.begin);

    const Tiled<T> panel = lower ? matrix.block({p.end, n}, p) : matrix.block(p, {p.end, n});
    const bool in_place = stands_alone(matrix, a.col_ranges(), p);
    const Factor<T> packed{in_place ? panel : allocate<T>(graph, panel.tiling()), op};
    const auto l = [&](Range i) { return packed({i.begin - p.end, i.end - p.end}, {0, p.size()}); };
    for (const Range i : clipped(rows, {p.end, n})) {
      graph.submit(panel_priority(k), trsm, a(p, p), a(i, p));
      if (!in_place) copy(graph, panel_priority(k), a(i, p), l(i));
    }
    graph.done_with(a(p, p));

    for (const Range j : clipped(columns, {p.end, n})) {
      const int priority = update_priority(k, p, j);
      graph.submit(priority, Herk<T>{uplo, op, precision}, l(j), a(j, j));
      for (const Range i : clipped(rows, {j.end, n}))
        graph.submit(priority, gemm, l(lower ? i : j), l(lower ? j : i), a(i, j));
    }
    ++k;
  }
  return watch.first(graph);
}

#define INSTANTIATE(T) template std::optional<Index> factor_cholesky<T>(Graph&, Uplo, const Tiled<T>&, Precision);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
