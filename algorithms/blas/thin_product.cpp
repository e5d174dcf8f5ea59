#include "algorithms/blas/thin_product.hpp"

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/blas/thin_products.hpp"
#include "codelets/entrywise/arithmetic.hpp"
#include "codelets/entrywise/fill.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// For each tile of Y, the sum of its terms.
template <Scalar T>
class TileSums {
 public:
  /// `owners(rows)` are all the ranks that may add to a tile. X has so many rows, which are dealt to so many ranks.
  TileSums(Graph& graph, const Tiled<T>& y, Index depth, int ranks_across, const auto& owners)
      : graph_(&graph),
        y_(y),
        tiles_(y.row_ranges()),
        chains_(tuning::thin_chains(depth, y.cols())),
        stride_(static_cast<std::size_t>(ranks_across)) {
    for (const Range i : tiles_) {
      const std::vector<int> ranks = owners(i);
      sums_.emplace_back(Shape{i.size(), y.cols()}, ranks.front()).expect(ranks);
      for (const int rank : ranks) {
        if (graph.involves(rank)) graph.submit(Fill<T>{0, 0}, sums_.back().term(rank).sum);
      }
    }
  }

  /// Where the product of a block adds to some rows. The block has this place along X.
  Window<T> term(Range rows, const Patch& block, std::size_t place) {
    const auto tile = std::ranges::upper_bound(tiles_, rows.begin, {}, &Range::end);
    const auto [sum, fresh] =
        sums_.begin()[tile - tiles_.begin()].term(block, static_cast<int>(place / stride_ % chains_));
    if (fresh && graph_->involves(sum.owner())) graph_->submit(Fill<T>{0, 0}, sum);
    return sum.row_range(rows.begin - tile->begin, rows.size());
  }

  void finish(Real<T> alpha) && {
    const Queue queue = Queue(*graph_).continuation();
    Windows<T> totals;
    for (PartialSums<T>& sum : sums_) totals.push_back(std::move(sum).total(queue));
    for (const auto [i, j] :
         tiles_to_write(*graph_, y_, by_row(*graph_, [&](const Cut& k) { return totals[k.number].owner(); })))
      queue.submit(Combine<T>{{alpha, 0}}, totals[i.number], y_(i, j));
  }

 private:
  Graph* graph_;
  Tiled<T> y_;
  Ranges tiles_;
  std::size_t chains_;
  std::size_t stride_;
  std::vector<PartialSums<T>> sums_;
};

}  // namespace

template <Scalar T>
void multiply_thin(Graph& graph, Real<T> alpha, const OpView<T>& a, const Tiled<T>& x, const Tiled<T>& y) {
  const Range all{0, x.cols()};
  const Grid grid = a.matrix.distribution().grid;
  TileSums<T> sums(graph, y, x.rows(), a.op == Op::none ? grid.cols : grid.rows,
                   [&](Range i) { return a.stored(i, {0, x.rows()}).owners(); });
  for (const Range j : x.row_ranges()) broadcast(graph, x(j, all), a.stored({0, a.rows()}, j));
  for (const auto [i, j] :
       blocks_to_read(graph, common_cuts(a.row_ranges(), y.row_ranges()), common_cuts(a.col_ranges(), x.row_ranges()),
                      a, by_column(graph, [&](Range k) { return x.owner(k, all); }))) {
    const Window<T> block = a(i, j);
    graph.submit(ThinProduct<T>{a.op}, block, x(j, all), sums.term(i, block, j.number));
  }
  std::move(sums).finish(alpha);
}

template <Scalar T>
HermitianOperand<T>::HermitianOperand(Graph& graph, const Tiled<T>& a, Uplo uplo, const Ranges& cuts)
    : a_(a), uplo_(uplo), columns_(common_cuts(diagonal_ranges(a), cuts)) {
  const Part other = triangle(uplo == Uplo::lower ? Uplo::upper : Uplo::lower);
  for (const Range j : columns_) {
    const Window<T>& whole = diagonal_.emplace_back(workspace<T>(j.size(), j.size(), a.owner(j, j)));
    if (!graph.involves(whole.owner())) continue;
    copy(graph, a(j, j), whole, {true, true, other});
    graph.submit(Combine<T>{{1, 0, triangle(uplo), true}}, a(j, j), whole);
  }
}

template <Scalar T>
void HermitianOperand<T>::multiply_thin(Graph& graph, Real<T> alpha, const Tiled<T>& x, const Tiled<T>& y) const {
  const Index n = a_.rows();
  const Range all{0, x.cols()};
  const bool lower = uplo_ == Uplo::lower;
  const auto row_of = [&](Range i) { return a_.block(i, lower ? Range{0, i.end} : Range{i.begin, n}); };
  const auto column_of = [&](Range j) { return a_.block(lower ? Range{j.begin, n} : Range{0, j.end}, j); };
  TileSums<T> sums(graph, y, n, a_.distribution().grid.cols, [&](Range i) {
    std::vector<int> ranks = row_of(i).owners();
    for (const int rank : column_of(i).owners()) {
      if (std::ranges::count(ranks, rank) == 0) ranks.push_back(rank);
    }
    return ranks;
  });
  for (const Range i : x.row_ranges()) broadcast(graph, x(i, all), row_of(i), column_of(i));

  const auto x_owner = [&](Range i) { return x.owner(i, all); };
  const TileRange blocks = blocks_to_read(graph, common_cuts(a_.row_ranges(), x.row_ranges()), columns_, a_,
                                          by_row(graph, x_owner), by_column(graph, x_owner));
  for (const Cut& j : numbered(columns_)) {
    if (const Window<T>& whole = diagonal_[j.number]; graph.involves(whole.owner(), x_owner(j)))
      graph.submit(ThinProduct<T>{Op::none}, whole, x(j, all), sums.term(j, whole, j.number));
    for (const Range rows : blocks.rows(j)) {
      for (const Range i : clipped({rows}, lower ? Range{j.end, n} : Range{0, j.begin})) {
        const Window<T> block = a_(i, j);
        const Window<T> beside = sums.term(i, block, j.number);
        graph.submit(MirroredThinProducts<T>{}, block, x(j, all), beside, x(i, all), sums.term(j, block, j.number));
      }
    }
  }
  std::move(sums).finish(alpha);
}

#define INSTANTIATE(T)                \
  template class HermitianOperand<T>; \
  template void multiply_thin<T>(Graph&, Real<T>, const OpView<T>&, const Tiled<T>&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
