#include "algorithms/blas/products.hpp"

#include <algorithm>

#include "algorithms/parts/entrywise.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/gemv.hpp"
#include "codelets/entrywise/add.hpp"
#include "tiles/loops/step.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// For a beta of zero or one. A BLAS would copy A before it multiplies, which takes longer than the product with a few
/// vectors.
template <Scalar T>
void submit_product(Graph& graph, int priority, const Gemm<T>& product, const Window<T>& a, const Window<T>& b,
                    const Window<T>& c) {
  if (c.cols > 3 || product.op_b != Op::none || (product.alpha != T{1} && product.alpha != T{-1}))
    return graph.submit(priority, product, a, b, c);
  const GemvPlan plan{.across = product.op_a != Op::none,
                      .conjugate = product.op_a == Op::adjoint,
                      .fresh = product.beta == T{0},
                      .subtract = product.alpha != T{1}};
  graph.submit(priority, Gemv<T>{plan}, a, b, c);
}

/// Whether the columns of C are so few that they had better travel than the tiles of A.
template <Scalar T>
bool stays_put(const Graph& graph, const Tiled<T>& a, const Tiled<T>& c) {
  const TileSize tile = a.distribution().tile;
  return graph.ranks().size() > 1 && 4 * c.cols() <= std::min({tile.rows, tile.cols, a.rows(), a.cols()});
}

template <Scalar T>
void add_product(Graph& graph, int priority, Gemm<T> product, const Window<T>& a, const Window<T>& b,
                 const Window<T>& c, bool a_stays) {
  if (!a_stays || a.owner() == c.owner()) return submit_product(graph, priority, product, a, b, c);
  const auto term = workspace<T>(c.rows, c.cols, a.owner());
  product.beta = 0;
  submit_product(graph, priority, product, a, b, term);
  graph.submit(priority, Add<T>{}, term, c);
}

// A product undoes the steps of a solve, last first. The right side is the left one with every product turned round.
template <Scalar T>
void sweep_triangle(Graph& graph, bool solving, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b,
                    Part part) {
  if (graph.ranks().size() == 1 && a.is_in_one_tile() && b.is_in_one_tile() && part.kind == Part::Kind::all) {
    if (solving) return graph.submit(1, Trsm<T>{action}, a.whole(), b.whole());
    return graph.submit(1, Trmm<T>{action}, a.whole(), b.whole());
  }
  const bool left = action.side == Side::left;
  const OpView<T> triangle{a, action.op};
  const auto x = [&](Range k, Range j) { return left ? b(k, j) : b(j, k); };
  const auto beside = [&](Range i, Range k) { return left ? triangle(i, k) : triangle(k, i); };
  const auto wanted = [&](Range i, Range j) { return part.from(i.begin, j.begin).meets({i.size(), j.size()}); };
  const Gemm<T> update{left ? action.op : Op::none, left ? Op::none : action.op, Real<T>(solving ? -1 : 1), 1};

  const Ranges is =
      left ? common_cuts(triangle.row_ranges(), b.row_ranges()) : common_cuts(triangle.col_ranges(), b.col_ranges());
  const Ranges js = left ? b.col_ranges() : b.row_ranges();
  Ranges ks = common_cuts(is, diagonal_ranges(a));
  const bool forward = ((action.uplo == Uplo::lower) == (action.op == Op::none)) == left;
  if (forward != solving) std::ranges::reverse(ks);

  const bool a_stays = left && stays_put(graph, a, b);

  // Targets in the tile of x(k, j) come before or after all others, so no rank misses the end of a copy that it needs.
  b.drop_copies(graph);
  for (auto priority = static_cast<int>(ks.size()); const Range k : ks) {
    const Ranges targets =
        clipped(part.kind == Part::Kind::all ? is : ks, forward ? Range{k.end, a.rows()} : Range{0, k.begin});
    const Concern mine(graph, targets, js, Oriented<T>{b, !left},
                       row_pieces(graph, [&](Range i) { return left ? triangle.owner(i, k) : triangle.owner(k, i); }),
                       column_pieces(graph, [&](Range j) {
                         return a_stays ? a.owner(k, k) : (left ? b.owner(k, j) : b.owner(j, k));
                       }));
    for (std::size_t number = 0; const Range j : js) {
      const std::vector<Cut>& rows = mine.rows({j, number++});
      if (!wanted(k, j)) continue;
      const auto at_diagonal = [&] {
        if (!a_stays) return x(k, j);
        Window<T> piece = workspace<T>(k.size(), j.size(), a.owner(k, k));
        copy(graph, priority, x(k, j), piece);
        return piece;
      };
      const auto apply_diagonal = [&](const auto& codelet) {
        Window<T> piece = at_diagonal();
        graph.submit(priority, codelet, a(k, k), piece);
        if (a_stays) copy(graph, priority, piece, x(k, j));
        return piece;
      };
      const Window<T> known = solving ? apply_diagonal(Trsm<T>{action}) : at_diagonal();
      for (const Range i : rows) {
        if (!wanted(i, j)) continue;
        const int urgency = priority - (i.begin == k.end || i.end == k.begin ? 1 : 2);
        add_product(graph, urgency, update, left ? beside(i, k) : known, left ? known : beside(i, k), x(i, j), a_stays);
      }
      if (!solving) apply_diagonal(Trmm<T>{action});
      graph.done_with(x(k, j));
    }
    graph.done_with(a(k, k));
    for (const Range i : targets) graph.done_with(beside(i, k));
    --priority;
  }
}

}  // namespace

template <Scalar T>
void multiply(Graph& graph, T alpha, const OpView<T>& a, const OpView<T>& b, T beta, const Tiled<T>& c) {
  c.drop_copies(graph);
  if (beta == T{0}) {
    fill(graph, c);
  } else if (beta != T{1}) {  // A product of depth zero only scales.
    const Concern mine = own_tiles(graph, c);
    for (const Cut& j : mine.cols()) {
      for (const Range i : mine.rows(j)) {
        const Window<T> tile = c(i, j);
        graph.submit(0, Gemm<T>{Op::none, Op::none, 1, beta}, tile.block(0, 0, tile.rows, 0), tile.row_range(0, 0),
                     tile);
      }
    }
  }

  const Ranges is = common_cuts(c.row_ranges(), a.row_ranges());
  const Ranges js = common_cuts(c.col_ranges(), b.col_ranges());
  const Ranges ks = common_cuts(a.col_ranges(), b.row_ranges());
  const bool a_stays = stays_put(graph, a.matrix, c) && b.matrix.tiles() != c.tiles();
  for (int step = 0; const Range k : ks) {
    const Concern mine(graph, is, js, c, row_pieces(graph, [&](Range i) { return a.owner(i, k); }),
                       column_pieces(graph, [&](Range j) { return b.owner(k, j); }));
    for (const Cut& j : mine.cols()) {
      for (const Range i : mine.rows(j)) {
        if (a.has(i, k) && b.has(k, j))
          add_product(graph, -step, Gemm<T>{a.op, b.op, alpha, 1}, a(i, k), b(k, j), c(i, j), a_stays);
      }
    }
    // A tile that reaches on into the next step is kept.
    const auto ends_here = [&](const Window<T>& later, const Window<T>& now) {
      return k == ks.back() || later.tile != now.tile;
    };
    const Range next = k == ks.back() ? k : ks[static_cast<std::size_t>(++step)];
    for (const Range i : is) {
      if (ends_here(a(i, next), a(i, k))) graph.done_with(a(i, k));
    }
    for (const Range j : js) {
      if (ends_here(b(next, j), b(k, j))) graph.done_with(b(k, j));
    }
  }
}

template <Scalar T>
void solve_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b, Part part) {
  sweep_triangle(graph, true, action, a, b, part);
}

template <Scalar T>
void multiply_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b) {
  sweep_triangle(graph, false, action, a, b, {});
}

#define INSTANTIATE(T)                                                                                 \
  template void multiply<T>(Graph&, T, const OpView<T>&, const OpView<T>&, T, const Tiled<T>&);        \
  template void solve_triangular<T>(Graph&, TriangularAction, const Tiled<T>&, const Tiled<T>&, Part); \
  template void multiply_triangular<T>(Graph&, TriangularAction, const Tiled<T>&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
