// The blocks of columns of Jacobi's method, two by two (see `blocks.hpp`).
#pragma once

#include "algorithms/parts/entrywise.hpp"
#include "codelets/blas/block_diagonal.hpp"
#include "codelets/blas/gemm.hpp"

namespace tegula::detail {

/// A pair of these and its W fit the shared memory of a GPU, and their products run near the rate of GEMM.
inline constexpr Index widest_block = 32;

/// Which blocks are together in a round. The first and the last may be alone.
class Pairing {
 public:
  Pairing(Index order, TileSize tile) : width_(std::clamp<Index>(tile.cols / 2, 1, widest_block)) {
    for (const Range block : even_cuts({0, order}, width_)) widths_.push_back(block.size());
  }

  [[nodiscard]] Index rounds() const { return std::ssize(widths_); }
  [[nodiscard]] Index widest_pair() const { return 2 * width_; }

  void advance() {
    for (std::size_t k = odd_ ? 1 : 0; k + 1 < widths_.size(); k += 2) std::swap(widths_[k], widths_[k + 1]);
    odd_ = !odd_;
  }

  [[nodiscard]] Ranges pairs() const {
    Ranges all;
    Index end = 0;
    for (bool second = odd_; const Index width : widths_) {
      if (!second || all.empty()) all.push_back({end, end});
      all.back().end = end += width;
      second = !second;
    }
    return all;
  }

 private:
  Index width_;
  std::vector<Index> widths_;
  bool odd_ = false;
};

/// A matrix with pair k at the start of tile k, and as many tiles to write the next round into.
template <Scalar T>
class PairedColumns {
 public:
  PairedColumns(Graph& graph, const Tiled<T>& a, const Pairing& pairing) : graph_(&graph), pairs_(pairing.pairs()) {
    const std::vector<int> ranks = ranks_of(a.distribution());
    const Index width = pairing.widest_pair();
    const Index tiles = (pairing.rounds() / 2) + 1;
    const Distribution row{{a.rows(), width}, {1, static_cast<int>(ranks.size())}, 0, 0, ranks};
    Tiling tiling = Tiling::cyclic({a.rows(), tiles * width}, row);
    for (Index k = 0; auto& piece : tiling.cols.pieces)
      piece = {piece.range, static_cast<int>(k++ * row.grid.cols / tiles)};
    now_ = allocate<T>(graph, tiling);
    next_ = allocate<T>(graph, std::move(tiling));
    for (std::size_t k = 0; k < pairs_.size(); ++k)
      copy(graph, a.col_range(pairs_[k].begin, pairs_[k].end), of(now_, k));
  }

  [[nodiscard]] const Ranges& pairs() const { return pairs_; }
  [[nodiscard]] Window<T> pair(std::size_t k) const { return window(now_, k); }

  [[nodiscard]] Tiled<T> whole(const Distribution& distribution) && {
    next_ = {};
    const Tiled<T> a = allocate<T>(*graph_, {now_.rows(), pairs_.back().end}, distribution);
    for (std::size_t k = 0; k < pairs_.size(); ++k)
      copy(*graph_, of(now_, k), a.col_range(pairs_[k].begin, pairs_[k].end));
    return a;
  }

  /// A = W^H A.
  void rotate_rows(Queue queue, const Windows<T>& ws) {
    const Window<T> blocks = workspace<T>(width(), now_.rows(), ws.front().owner());
    BlockDiagonalProduct<T> product;
    for (Index first = 0; const Window<T>& w : ws) {
      copy(queue, w, blocks.block(0, first, w.rows, w.cols));
      if (product.runs.empty() || product.runs.back().order != w.cols) product.runs.push_back({first, w.cols, 0});
      ++product.runs.back().count;
      first += w.cols;
    }
    for (std::size_t k = 0; k < pairs_.size(); ++k) queue.submit(product, blocks, pair(k), window(next_, k));
    std::swap(now_, next_);
  }

  /// A = A W, in the pairs of the next round.
  void rotate_columns(Queue queue, const Windows<T>& ws, const Ranges& next_pairs) {
    Windows<T> sources;
    for (std::size_t k = 0; k < pairs_.size(); ++k) sources.push_back(pair(k));
    const Ranges old = std::exchange(pairs_, next_pairs);
    for (std::size_t k = 0, next = 0; const Range block : common_cuts(old, pairs_)) {
      if (block.begin == old[k].end) ++k;
      if (block.begin == pairs_[next].end) ++next;
      const Window<T> to = window(next_, next).col_range(block.begin - pairs_[next].begin, block.size());
      const Window<T> product = to.owner() == ws[k].owner() ? to : workspace<T>(to.rows, to.cols, ws[k].owner());
      queue.submit(Gemm<T>{Op::none, Op::none, 1, 0}, sources[k],
                   ws[k].col_range(block.begin - old[k].begin, block.size()), product);
      if (product.tile != to.tile) copy(queue, product, to);
    }
    std::swap(now_, next_);
  }

 private:
  [[nodiscard]] Index width() const { return now_.distribution().tile.cols; }

  [[nodiscard]] Tiled<T> of(const Tiled<T>& tiles, std::size_t k) const {
    const Index first = static_cast<Index>(k) * width();
    return tiles.col_range(first, first + pairs_[k].size());
  }

  [[nodiscard]] Window<T> window(const Tiled<T>& tiles, std::size_t k) const {
    return of(tiles, k)({0, tiles.rows()}, {0, pairs_[k].size()});
  }

  Graph* graph_;
  Ranges pairs_;
  Tiled<T> now_;
  Tiled<T> next_;
};

}  // namespace tegula::detail
