#include "algorithms/jacobi/blocks.hpp"

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/basic/gathering.hpp"
#include "algorithms/jacobi/stopping.hpp"
#include "codelets/batch.hpp"
#include "codelets/block_diagonal.hpp"
#include "codelets/gemm.hpp"
#include "codelets/symmetrize.hpp"

namespace tegula::detail {
namespace {

/// A pair of these and its W fit the shared memory of a GPU, and their products run near the rate of GEMM.
constexpr Index widest_block = 32;

/// Which blocks are together in a round. The first and the last may be alone.
class Pairing {
 public:
  Pairing(Index order, const Distribution& like) : order_(order) {
    const std::vector<int> ranks = ranks_of(like);
    const Index width = std::clamp<Index>(like.tile.cols / 2, 1, widest_block);
    for (const Range block : even_cuts({0, order}, width)) widths_.push_back(block.size());
    distribution_ = {{order, 2 * width}, {1, static_cast<int>(ranks.size())}, 0, 0, ranks};
  }

  [[nodiscard]] Index rounds() const { return std::ssize(widths_); }

  void advance() {
    for (std::size_t k = odd_ ? 1 : 0; k + 1 < widths_.size(); k += 2) std::swap(widths_[k], widths_[k + 1]);
    odd_ = !odd_;
  }

  [[nodiscard]] Tiling tiling(Index rows) const {
    Tiling tiling{{rows, order_}, {}, {}, distribution_};
    if (rows == 0) return tiling;
    tiling.rows.pieces = {{{0, rows}, 0}};
    auto& pairs = tiling.cols.pieces;
    for (bool second = odd_; const Index width : widths_) {
      const Index begin = tiling.cols.extent();
      if (!second || pairs.empty())
        pairs.push_back({{begin, begin}, static_cast<int>(begin * distribution_.grid.cols / order_)});
      pairs.back().range.end += width;
      second = !second;
    }
    return tiling;
  }

 private:
  Index order_;
  std::vector<Index> widths_;
  Distribution distribution_;
  bool odd_ = false;
};

/// The W of some columns. Adds the status of its sweep, and whether that rotated anything, to `outcomes`.
template <Scalar T>
Window<T> pivot(Graph& graph, int priority, Sides sides, const Tiled<T>& a, Range pair, const Stopping& stopping,
                Gathering<Real<T>>& outcomes) {
  const Window<T> columns = a({0, a.rows()}, pair);
  const auto order = static_cast<int>(pair.size());
  const Window<T> hermitian = workspace<T>(order, order, columns.owner());
  if (sides == Sides::one) {
    graph.submit(priority, Gemm<T>{Op::adjoint, Op::none, 1, 0}, columns, columns, hermitian);
  } else {  // No rotation can take away what rounding has made skew.
    graph.submit(priority, Symmetrize<T>{}, a(pair, pair), hermitian);
  }

  const Placing square{order, order, 1, order};
  const SmallJob job{
      .routine = SmallJob::Routine::eigh, .a = square, .x = square, .stopping = stopping, .reverse = true};
  const Window<T> w = workspace<T>(order, order, columns.owner());
  const auto findings = workspace<Real<T>>(SmallJob::first_value_row, 1, columns.owner());
  graph.submit(priority, EachMatrix<T>{job}, Windows<T>{hermitian}, Windows<T>{}, Windows<T>{w}, Windows<T>{},
               findings);
  outcomes.add(findings);
  return w;
}

/// W^H A.
template <Scalar T>
Tiled<T> rotate_rows(Graph& graph, int priority, const Windows<T>& ws, const Tiled<T>& a) {
  const Range all{0, a.rows()};
  const Window<T> blocks = workspace<T>(a.distribution().tile.cols, a.cols(), ws.front().owner());
  BlockDiagonalProduct<T> product;
  for (Index first = 0; const Window<T>& w : ws) {
    copy(graph, priority, w, blocks.block(0, first, w.rows, w.cols));
    if (product.runs.empty() || product.runs.back().order != w.cols) product.runs.push_back({first, w.cols, 0});
    ++product.runs.back().count;
    first += w.cols;
  }
  const Tiled<T> result = allocate<T>(graph, a.tiling());
  for (const Range j : a.col_ranges()) graph.submit(priority, product, blocks, a(all, j), result(all, j));
  return result;
}

/// A W, in the tiles of the next round.
template <Scalar T>
Tiled<T> rotate_columns(Graph& graph, int priority, const Tiled<T>& a, const Windows<T>& ws, const Pairing& next) {
  const Range all{0, a.rows()};
  const Tiled<T> result = allocate<T>(graph, next.tiling(a.rows()));
  const Ranges pairs = a.col_ranges();
  const Ranges blocks = common_cuts(pairs, result.col_ranges());
  for (std::size_t k = 0; const Range block : blocks) {
    if (block.begin == pairs[k].end) ++k;
    const Window<T> to = result(all, block);
    const Window<T> product = to.owner() == ws[k].owner() ? to : workspace<T>(to.rows, to.cols, ws[k].owner());
    graph.submit(priority, Gemm<T>{Op::none, Op::none, 1, 0}, a(all, pairs[k]),
                 ws[k].col_range(block.begin - pairs[k].begin, block.size()), product);
    if (product.tile != to.tile) copy(graph, priority, product, to);
  }
  return result;
}

}  // namespace

// The default tolerance is above the rounding errors of the products, which would otherwise be rotated for ever.
template <Scalar T>
Rotated<T> rotate_blocks(Call& call, Sides sides, Tiled<T> a, bool with_v, const JacobiOptions& options, int exponent) {
  Graph& graph = call.graph();
  const Index n = a.cols();
  Pairing pairing(n, a.distribution());
  Rotated<T> now{allocate<T>(graph, pairing.tiling(n)), allocate<T>(graph, pairing.tiling(with_v ? n : 0))};
  copy(graph, std::exchange(a, {}), now.a);
  fill(graph, now.v, T{1});

  Stopping stopping = stopping_of<T>(options, 2 * std::sqrt(std::min<double>(n, 2 * widest_block)), exponent);
  if (sides == Sides::one) {
    using Limits = std::numeric_limits<Real<T>>;
    const double shortest = std::exchange(stopping.absolute, 0);
    stopping.vanishing = std::max<double>(shortest * shortest, Limits::min() / Limits::epsilon() / Limits::epsilon());
  }

  for (;; ++now.sweeps) {
    stopping.most_sweeps = now.sweeps < options.max_sweeps ? 1 : 0;
    Gathering<Real<T>> outcomes(graph);
    for (int round = 0; round < pairing.rounds(); ++round) {
      Windows<T> ws;
      for (const Range pair : now.a.col_ranges())
        ws.push_back(pivot(graph, -round, sides, now.a, pair, stopping, outcomes));
      pairing.advance();
      if (sides == Sides::two) now.a = rotate_rows(graph, -round, ws, now.a);
      now.a = rotate_columns(graph, -round, now.a, ws, pairing);
      now.v = rotate_columns(graph, -round - 1, now.v, ws, pairing);
    }
    if (std::ranges::all_of(outcomes.get(), [](Real<T> x) { return x == 0; })) return now;
    if (stopping.most_sweeps == 0) {
      throw NumericalError(fmt::format("{}: Jacobi's method did not converge in {} sweep{}", call.routine(), now.sweeps,
                                       now.sweeps == 1 ? "" : "s"));
    }
  }
}

#define INSTANTIATE(T) template Rotated<T> rotate_blocks<T>(Call&, Sides, Tiled<T>, bool, const JacobiOptions&, int);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
