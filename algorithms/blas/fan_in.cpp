// Each rank sums its own products for a block of rows, and sends that sum once, with its last term. So a step waits
// only for the blocks next to the diagonal, and each rank does the rest of its column while the others take their
// steps.
#include "algorithms/blas/fan_in.hpp"

#include <map>

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/copy.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

/// For each row of tiles of op(A), the sums of the products that each rank has made so far.
template <Scalar T>
class RowSums {
 public:
  RowSums(const OpView<T>& a, Real<T> sign) : a_(a), tiles_(a.row_ranges()), sign_(sign) {}

  /// Adds op(A)(rows, k) X. The rows of a later call must be among these.
  void add(Queue queue, Range rows, Range k, const Window<T>& x) {
    for (const Range i : clipped(tiles_, rows)) {
      const int owner = a_.owner(i, k);
      if (!queue.graph().involves(owner, x.owner())) continue;
      const Range tile = tile_of(i);
      const auto [sum, fresh] = sums_.try_emplace({tile.begin, owner});
      if (fresh) sum->second = workspace<T>(tile.size(), x.cols, owner);
      queue.submit(product(!fresh), a_(i, k), x, sum->second.row_range(i.begin - tile.begin, i.size()));
    }
  }

  /// Y += op(A)(i, k) X, and the sum for those rows on the rank of that block.
  void close(Queue queue, Range i, Range k, const Window<T>& x, const Window<T>& y) const {
    const int owner = a_.owner(i, k);
    if (!queue.graph().involves(owner, x.owner(), y.owner())) return;
    const bool travels = owner != y.owner();
    const Window<T> term = travels ? workspace<T>(y.rows, y.cols, owner) : y;
    const Range tile = tile_of(i);
    const auto sum = sums_.find({tile.begin, owner});
    if (sum != sums_.end()) {
      const Window<T> earlier = sum->second.row_range(i.begin - tile.begin, i.size());
      travels ? queue.submit(Copy<T>{}, earlier, term) : queue.submit(Add<T>{}, earlier, term);
    }
    queue.submit(product(!travels || sum != sums_.end()), a_(i, k), x, term);
    if (travels) queue.submit(Add<T>{}, term, y);
  }

 private:
  [[nodiscard]] Range tile_of(Range i) const { return *std::ranges::upper_bound(tiles_, i.begin, {}, &Range::end); }
  [[nodiscard]] Gemm<T> product(bool adds) const { return {a_.op, Op::none, sign_, T(adds ? 1 : 0)}; }

  OpView<T> a_;
  Ranges tiles_;
  Real<T> sign_;
  std::map<std::pair<Index, int>, Window<T>> sums_;
};

}  // namespace

template <Scalar T>
void sweep_by_fan_in(Graph& graph, bool solving, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b) {
  const OpView<T> triangle{a, action.op};
  const Range all{0, b.cols()};
  const bool forward = (action.uplo == Uplo::lower) == (action.op == Op::none);
  const auto beyond = [&](Range k) { return forward ? Range{k.end, a.rows()} : Range{0, k.begin}; };
  Ranges cuts = common_cuts(b.row_ranges(), diagonal_ranges(a));
  if (!forward) std::ranges::reverse(cuts);

  Windows<T> y;  // The blocks of B, each beside that of the diagonal.
  for (const Cut& k : numbered(cuts)) {
    y.push_back(workspace<T>(k.size(), b.cols(), a.owner(k, k)));
    send(in_turn(graph, k.number), b(k, all), y.back());
  }
  Windows<T> x = y;
  for (const Cut& k : solving ? std::vector<Cut>() : numbered(cuts)) {
    x[k.number] = workspace<T>(k.size(), b.cols(), a.owner(k, k));
    send(graph, y[k.number], x[k.number]);
    graph.submit(Trmm<T>{action}, a(k, k), y[k.number]);
  }

  RowSums<T> sums(triangle, solving ? -1 : 1);
  for (const Step k : steps(graph, cuts)) {
    const Window<T>& known = x[k.number];
    if (solving) k.panel().submit(Trsm<T>{action}, a(k, k), known);
    broadcast(k.panel(), known, triangle.stored(beyond(k), k));
    // These ranks have their next product at the next step in their column of the grid.
    Range closed = k;
    for (std::size_t i = k.number + 1; i < cuts.size(); ++i) {
      sums.close(k.panel(), closed = cuts[i], k, known, y[i]);
      if (triangle.owner(k, cuts[i]) == known.owner()) break;
    }
    sums.add(k.trailing(), beyond(closed), k, known);
  }
  for (const Cut& k : numbered(cuts)) send(in_turn(graph, k.number), y[k.number], b(k, all));
}

#define INSTANTIATE(T) \
  template void sweep_by_fan_in<T>(Graph&, bool, TriangularAction, const Tiled<T>&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
