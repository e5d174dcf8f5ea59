#include "algorithms/basic/products.hpp"

#include <algorithm>

#include "algorithms/basic/entrywise.hpp"
#include "codelets/gemm.hpp"

namespace tegula::detail {

template <Scalar T>
void multiply(Graph& graph, T alpha, const Factor<T>& a, const Factor<T>& b, T beta, const Tiled<T>& c) {
  if (beta == T{0}) {
    fill(graph, c);
  } else if (beta != T{1}) {  // A product of depth zero only scales.
    for (const Range j : c.col_ranges()) {
      for (const Range i : c.row_ranges()) {
        const Window<T> tile = c(i, j);
        graph.submit(0, Gemm<T>{Op::none, Op::none, 1, beta}, tile.block(0, 0, tile.rows, 0), tile.row_range(0, 0),
                     tile);
      }
    }
  }

  const Ranges is = common_cuts(c.row_ranges(), a.row_ranges());
  const Ranges js = common_cuts(c.col_ranges(), b.col_ranges());
  const Ranges ks = common_cuts(a.col_ranges(), b.row_ranges());
  for (int step = 0; const Range k : ks) {
    for (const Range j : js) {
      for (const Range i : is) {
        if (a.has(i, k) && b.has(k, j)) graph.submit(-step, Gemm<T>{a.op, b.op, alpha, 1}, a(i, k), b(k, j), c(i, j));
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

// The right side is the left one with every product turned round.
template <Scalar T>
void solve_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b) {
  const bool left = action.side == Side::left;
  const Factor<T> triangle{a, action.op};
  const auto x = [&](Range k, Range j) { return left ? b(k, j) : b(j, k); };

  Ranges ks = common_cuts(common_cuts(a.row_ranges(), a.col_ranges()), left ? b.row_ranges() : b.col_ranges());
  const Ranges js = left ? b.col_ranges() : b.row_ranges();
  const bool lower = (action.uplo == Uplo::lower) == (action.op == Op::none);
  if (lower != left) std::ranges::reverse(ks);

  for (auto k = ks.begin(); k != ks.end(); ++k) {
    for (const Range j : js) {
      graph.submit(static_cast<int>(ks.end() - k), Trsm<T>{action}, a(*k, *k), x(*k, j));
      for (auto i = k + 1; i != ks.end(); ++i) {
        const auto priority = static_cast<int>(ks.end() - i);
        if (left) {
          graph.submit(priority, Gemm<T>{action.op, Op::none, -1, 1}, triangle(*i, *k), x(*k, j), x(*i, j));
        } else {
          graph.submit(priority, Gemm<T>{Op::none, action.op, -1, 1}, x(*k, j), triangle(*k, *i), x(*i, j));
        }
      }
      graph.done_with(x(*k, j));
    }
    for (auto i = k; i != ks.end(); ++i) graph.done_with(left ? triangle(*i, *k) : triangle(*k, *i));
  }
}

#define INSTANTIATE(T)                                                                          \
  template void multiply<T>(Graph&, T, const Factor<T>&, const Factor<T>&, T, const Tiled<T>&); \
  template void solve_triangular<T>(Graph&, TriangularAction, const Tiled<T>&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
