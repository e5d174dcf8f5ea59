// A diagonal block of a Hermitian or symmetric matrix, factored on its own with complete pivoting.
#pragma once

#include "algorithms/parts/all_gather.hpp"
#include "algorithms/parts/permute.hpp"
#include "algorithms/parts/row_swaps.hpp"
#include "codelets/elimination/ldl.hpp"

namespace tegula::detail {

/// D, whose blocks have order one or two. Both vectors have its length.
template <Scalar T>
struct BlockDiagonal {
  std::vector<T> diagonal;
  std::vector<T> subdiagonal;

  [[nodiscard]] Index size() const { return std::ssize(diagonal); }
  /// The order of the block that starts at k.
  [[nodiscard]] Index order_at(Index k) const { return k + 1 < size() && subdiagonal.begin()[k] != T{} ? 2 : 1; }
};

/// See `PivotBlock`.
template <Scalar T>
class PivotedBlock {
 public:
  /// Factors in place a matrix of one tile.
  PivotedBlock(Queue queue, const Tiled<T>& block, Op mirror)
      : l(block),
        x(workspace<T>(l.rows(), l.cols(), l.whole().owner())),
        pivots(workspace<T>(l.rows(), pivot_columns, x.owner())),
        order(workspace<Index>(l.rows(), 2, x.owner())),
        swaps_(submit(queue, mirror)),
        entries_(gather(queue.graph())) {}

  // Collective. They wait, unless the graph has since.
  [[nodiscard]] Permutation permutation() const { return from_swaps(l.rows(), swaps_.get()); }
  [[nodiscard]] BlockDiagonal<T> d() const {
    const std::vector<T> all = entries_.get();
    return {{all.begin(), all.begin() + l.rows()}, {all.begin() + l.rows(), all.end()}};
  }

  const Tiled<T> l;
  const Window<T> x;
  const Window<T> pivots;
  const Window<Index> order;

 private:
  Future<std::vector<Index>> submit(Queue queue, Op mirror) const {
    queue.submit(PivotBlock<T>{mirror}, l.whole(), x, pivots, order);
    SwapList swaps(queue.graph(), l.rows(), l.rows());
    swaps.add(queue, 0, order.col_range(0, 1));
    return swaps.result();
  }
  Future<std::vector<T>> gather(Graph& graph) const {
    AllGather<T> entries(graph);
    entries.add(pivots.col_range(pivot_diagonal, 2));
    return entries.result();
  }

  Future<std::vector<Index>> swaps_;
  Future<std::vector<T>> entries_;
};

}  // namespace tegula::detail
