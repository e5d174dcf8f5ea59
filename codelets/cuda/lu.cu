// Recursive LU with slabs at the bottom. The swaps of a slab go to all other columns of the panel at once, whether
// those are factored, updated or neither, so the recursion itself has none to make.
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/elimination.hpp"
#include "codelets/cuda/lu_slab.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

__device__ Index after_swap(Index row, Index one, Index other) {
  return row == one ? other : (row == other ? one : row);
}

/// Makes the swaps of the slab whose top square, its head, starts at (first, first), in the columns beside it.
///
/// They are composed rather than made in turn. A row below the head can only receive one from the head, so a thread for
/// each row of the head moves all: the row that ends there, and the row that starts there if it ends below.
template <class E>
__global__ void swap_beside_slab(Index first, Block<const Index> pivots, Block<E> a) {
  const Index width = pivots.rows;
  const Index row = first + threadIdx.x;
  Index source = row;
  Index target = row;
  for (Index early = 0, late = width - 1; early < width; ++early, --late) {
    source = after_swap(source, first + late, pivots(late, 0));
    target = after_swap(target, first + early, pivots(early, 0));
  }
  const Index beside = (Index{blockIdx.x} * blockDim.y) + threadIdx.y;
  const Index j = beside < first ? beside : beside + width;
  const bool moves = j < a.cols && source != row;
  const E arriving = moves ? a(source, j) : E{};
  const E leaving = moves ? a(row, j) : E{};
  __syncthreads();
  if (moves) a(row, j) = arriving;
  if (moves && target >= first + width) a(target, j) = leaving;
}

template <Scalar T>
struct RecursiveLu {
  Gpu& gpu;
  Block<T> a;
  Block<Index> pivots;
  Index slab;

  void factor_as_slab(Index first, Index width) const {
    const Block<Index> own = pivots.row_range(first, width);
    factor_lu_slab(gpu, first, for_kernel(a.block(first, first, a.rows - first, width)), own);
    const Index beside = a.cols - width;
    if (beside == 0) return;
    const auto columns = static_cast<unsigned>(std::min(beside, tuning::block_threads / width));
    launch(gpu,
           {.blocks = static_cast<unsigned>(ceil_div(beside, columns)),
            .threads = {static_cast<unsigned>(width), columns}},
           swap_beside_slab<Element<T>>, first, own, for_kernel(a));
  }

  void factor_columns(Index first, Index width) const {
    if (width <= slab) {
      factor_as_slab(first, width);
      return;
    }
    const Index left = ceil_div(width, 2 * slab) * slab;
    const Index right = width - left;
    const Index middle = first + left;
    const Index below = a.rows - middle;
    const Block<T> u12 = a.block(first, middle, left, right);

    factor_columns(first, left);
    trsm(gpu, Side::left, Uplo::lower, Op::none, Diagonal::unit, a.block(first, first, left, left), u12);
    gemm(gpu, Op::none, Op::none, T{-1}, a.block(middle, first, below, left), u12, T{1},
         a.block(middle, middle, below, right));
    factor_columns(middle, right);
  }
};

}  // namespace

template <Scalar T>
void factor_lu(Gpu& gpu, Block<T> a, Block<Index> pivots) {
  if (a.cols == 0) return;
  RecursiveLu<T>{gpu, a, pivots, lu_slab_width<Element<T>>(gpu, a.rows)}.factor_columns(0, a.cols);
}

#define INSTANTIATE(T) template void factor_lu<T>(Gpu&, Block<T>, Block<Index>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
