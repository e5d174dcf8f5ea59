#include "algorithms/eigh/generalized.hpp"

#include <climits>
#include <cmath>
#include <limits>

#include "algorithms/blas/products.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/hemm.hpp"
#include "codelets/blas/her2k.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/copy.hpp"
#include "codelets/entrywise/fill.hpp"
#include "tiles/loops/step.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// Scales lines of these sizes by the given powers of two, and all by the one that brings the largest to 2^target.
Exponents aimed(const Norms& sizes, Exponents exponents, int target, int& total) {
  exponents.resize(sizes.size());
  int highest = INT_MIN;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (sizes[k] > 0) highest = std::max(highest, std::ilogb(sizes[k]) + exponents[k]);
  }
  const int shift = highest == INT_MIN ? 0 : target - highest;
  total += shift;
  return std::move(exponents) + Exponents(sizes.size(), shift);
}

/// A = L^-1 A L^-H within one tile, by way of a whole copy, which is returned.
template <Scalar T>
Window<T> reduce_block(Queue queue, const Window<T>& l, const Window<T>& a) {
  const Window<T> whole = workspace<T>(a.rows, a.cols, a.owner());
  const Window<T> identity = workspace<T>(a.rows, a.cols, a.owner());
  queue.submit(Fill<T>{1, 0}, identity);
  queue.submit(Hemm<T>{1, 0}, identity, a, whole);
  queue.submit(Trsm<T>{{Side::left, Uplo::lower, Op::none}}, l, whole);
  queue.submit(Trsm<T>{{Side::right, Uplo::lower, Op::adjoint}}, l, whole);
  queue.submit(CopyPart<T>{triangle(Uplo::lower)}, whole, a);
  return whole;
}

}  // namespace

// The entries are kept at the top of the range, so that none is lost which the second side makes matter.
template <Scalar T>
int equilibrate_like(Graph& graph, const Tiled<T>& a, Norms& sizes, const Exponents& d) {
  if (d.empty()) return 0;
  const Part lower = triangle(Uplo::lower);
  const int top = std::numeric_limits<Real<T>>::max_exponent - 2;
  int total = 0;
  scale(graph, a, {}, aimed(sizes, d, top, total), lower);
  sizes = largest_parts(graph, a, Axis::rows, lower);
  const Exponents rows = aimed(sizes, d, top, total);
  scale(graph, a, rows, {}, lower);
  std::ranges::transform(sizes, rows, sizes.begin(), [](double size, int by) { return std::ldexp(size, by); });
  return total;
}

template <Scalar T>
int scale_to_one(Graph& graph, const Tiled<T>& a, const Norms& sizes) {
  int exponent = 0;
  scale(graph, a, {}, aimed(sizes, {}, 0, exponent), triangle(Uplo::lower));
  return exponent;
}

// For a block column (A11, A21) and the rest A22, with Y = A21 L11^-H - L21 C11 / 2:
//   C11 = L11^-1 A11 L11^-H,   C22 = L22^-1 (A22 - Y L21^H - L21 Y^H) L22^-H,   C21 = L22^-1 (Y - L21 C11 / 2).
// The solves with L22 advance by one block in each later step, so each block of L is needed in one step only.
template <Scalar T>
void reduce_to_standard(Graph& graph, const Tiled<T>& a, const OpView<T>& factor) {
  const Index n = a.rows();
  const bool turned = factor.op != Op::none;
  const Ranges cuts = diagonal_ranges(a);
  for (const Step k : steps(graph, cuts)) {
    const Queue queue = k.panel();
    const Ranges rows = k.below(a);
    const Tiled<T> column = allocate<T>(graph, below(a, k.begin, k).tiling());
    const Tiled<T> ys = allocate<T>(graph, column.tiling());
    const auto part = [&](const Tiled<T>& x, Range i) {
      return x({i.begin - k.begin, i.end - k.begin}, {0, k.size()});
    };
    const auto l = [&](Range i) { return part(column, i); };
    const auto y = [&](Range i) { return part(ys, i); };
    copy(graph, factor.stored({k.begin, n}, k), column, {turned, turned, triangle(Uplo::lower)});

    const Window<T> c = reduce_block(queue, l(k), a(k, k));
    for (const Range i : rows) {
      const Window<T> half = workspace<T>(i.size(), k.size(), l(i).owner());
      queue.submit(Trsm<T>{{Side::right, Uplo::lower, Op::adjoint}}, l(k), a(i, k));
      queue.submit(Hemm<T>{-0.5, 0}, l(i), c, half);
      queue.submit(Add<T>{}, half, a(i, k));
      copy(queue, a(i, k), y(i));
      queue.submit(Add<T>{}, half, a(i, k));
    }
    const BlockColumn<T> panel(graph, {a}, k);
    for (const auto [i, j] : k.lower_trailing(OpView<T>{a}, panel)) {
      if (i == j) {
        k.update(j).submit(Her2k<T>{}, y(j), l(j), a(j, j));
      } else {
        k.update(j).submit(Gemm<T>{Op::none, Op::adjoint, -1, 1}, y(i), l(j), a(i, j));
        k.update(j).submit(Gemm<T>{Op::none, Op::adjoint, -1, 1}, l(i), y(j), a(i, j));
      }
    }
    const Ranges before = clipped(cuts, {0, k.begin});
    const TileRange earlier = blocks_to_write<T>(graph, rows, before, {a}, by_row(graph, panel.owners()),
                                                 by_column(graph, [&](Range j) { return a.owner(k, j); }));
    for (const Cut& j : numbered(before)) {
      k.trailing().submit(Trsm<T>{{Side::left, Uplo::lower, Op::none}}, l(k), a(k, j));
      for (const Range i : earlier.rows(j))
        k.trailing().submit(Gemm<T>{Op::none, Op::none, -1, 1}, l(i), a(k, j), a(i, j));
    }
  }
}

template <Scalar T>
int reduce_to_standard(Graph& graph, const Tiled<T>& a, const Norms& sizes, const CholeskyFactor<T>& b) {
  const int exponent = scale_to_one(graph, a, sizes);
  reduce_to_standard<T>(graph, a, {b.packed(), b.uplo() == Uplo::lower ? Op::none : Op::adjoint});
  return exponent;
}

#define INSTANTIATE(T)                                                                                 \
  template int equilibrate_like<T>(Graph&, const Tiled<T>&, Norms&, const Exponents&);                 \
  template int reduce_to_standard<T>(Graph&, const Tiled<T>&, const Norms&, const CholeskyFactor<T>&); \
  template void reduce_to_standard<T>(Graph&, const Tiled<T>&, const OpView<T>&);                      \
  template int scale_to_one<T>(Graph&, const Tiled<T>&, const Norms&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
