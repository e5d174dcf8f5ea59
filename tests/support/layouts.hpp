// One matrix in each way that a caller may hold it.
#pragma once

#include "tests/support/dense.hpp"

namespace tegula::test {

/// Calls `use(view)` for a fresh copy of A in each: owned, a block, plain arrays of either layout, and block-cyclic
/// ones with small blocks.
template <Scalar T>
void in_each_layout(const Dense& a, const std::function<void(const View<T>&)>& use) {
  const auto filled = [&](const char* layout, const View<T>& v) {
    SCOPED_TRACE(layout);
    copy(matrix_of<T>(a), v);
    use(v);
  };
  Matrix<T> owned(ctx(), a.rows, a.cols, small_tiles({7, 5}));
  filled("owned", owned);
  Matrix<T> larger(ctx(), a.rows + 5, a.cols + 3, {{6, 9}, grids().front()});
  filled("block", larger.block(4, 1, a.rows, a.cols));
  const Index ld = std::max(a.rows, a.cols) + 2;
  std::vector<T> array(static_cast<std::size_t>(ld * ld));
  for (const Layout layout : {Layout::column_major, Layout::row_major}) {
    filled("mirrored", view(ctx(), array.data(), a.rows, a.cols, ld, {.layout = layout}));
    filled("of one rank", view(ctx(), array.data(), a.rows, a.cols, ld, {.layout = layout, .rank = ctx().ranks() - 1}));
    filled("block-cyclic",
           block_cyclic_view(ctx(), array.data(), a.rows, a.cols, ld, small_tiles({4, 3}), {.layout = layout}));
  }
}

}  // namespace tegula::test
