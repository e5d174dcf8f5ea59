// Recursive Cholesky, with squares that one thread block factors at the bottom. U is treated as the adjoint of L.
#include <limits>

#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/elimination.hpp"
#include "codelets/cuda/launch.cuh"
#include "codelets/cuda/tuning.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

template <class E>
constexpr int owned_entries = tuning::shared_square<E> * tuning::shared_square<E> / tuning::block_threads;

template <class R>
constexpr R largest_finite = std::numeric_limits<R>::max();

/// Turns the lower triangle of `l` into L times its own diagonal, and returns the pivot that fails, or -1.
///
/// The `blockDim.y` threads of a row keep its entries in registers, and write back a column when its turn has come.
/// Step j then only reads column j, so it takes one barrier.
template <class E>
__device__ __forceinline__ int eliminate_columns(Block<E> l) {
  using R = RealPart<E>;
  const int i = static_cast<int>(threadIdx.x);
  const auto column = [](int n) { return static_cast<int>(threadIdx.y + (n * blockDim.y)); };
  E owned[owned_entries<E>];
#pragma unroll
  for (int n = 0; n < owned_entries<E>; ++n) owned[n] = column(n) <= i ? l(i, column(n)) : E{};
  for (int j = 0; j < l.rows; ++j) {
#pragma unroll
    for (int n = 0; n < owned_entries<E>; ++n) {
      if (column(n) == j) l(i, j) = owned[n];
    }
    __syncthreads();
    const R pivot = real(l(j, j));
    if (!(pivot > 0 && pivot <= largest_finite<R>)) return j;
    if (i <= j) continue;
    const R scale = 1 / std::sqrt(pivot);  // Unlike 1 / pivot, it cannot overflow.
    const E multiplier = l(i, j) * scale;
#pragma unroll
    for (int n = 0; n < owned_entries<E>; ++n) {
      if (column(n) > j && column(n) <= i) owned[n] = owned[n] - (multiplier * conj(l(column(n), j) * scale));
    }
  }
  return -1;
}

/// For a square that starts at row `first` of the whole block. In either triangle, a warp moves parts of columns.
template <class E>
__global__ void __launch_bounds__(tuning::block_threads)
    factor_square(Uplo uplo, Index first, Block<E> a, Block<Index> failed) {
  const int order = static_cast<int>(a.rows);
  const Block<E> l{shared_memory<E>(), order, order, order | 1};  // The odd stride spreads a row over the banks.
  const bool lower = uplo == Uplo::lower;
  const int x = static_cast<int>(threadIdx.x);
  const auto for_each_stored = [&](auto visit) {
    for (int y = static_cast<int>(threadIdx.y); y < order; y += static_cast<int>(blockDim.y)) {
      if (lower ? x >= y : x <= y) visit(a(x, y), lower ? x : y, lower ? y : x);
    }
  };

  for_each_stored([&](const E& stored, int i, int j) { l(i, j) = lower ? stored : conj(stored); });
  __syncthreads();
  const int failure = eliminate_columns(l);
  if (x == 0 && threadIdx.y == 0 && (first == 0 || failed(0, 0) < 0)) failed(0, 0) = failure < 0 ? -1 : first + failure;
  if (failure >= 0) return;
  for_each_stored([&](E& stored, int i, int j) {
    const auto root = std::sqrt(real(l(j, j)));
    const E entry = l(i, j) * (1 / root);
    stored = i == j ? from_real<E>(root) : (lower ? entry : conj(entry));
  });
}

template <Scalar T>
void factor_from(Gpu& gpu, Uplo uplo, Index first, Block<T> a, Block<Index> failed) {
  if (a.rows <= tuning::shared_square<T>) {
    const auto order = static_cast<unsigned>(std::max<Index>(a.rows, 1));  // An empty block still sets `failed`.
    launch(gpu,
           {.threads = {order, blocks_for(order, owned_entries<T>)}, .shared_bytes = sizeof(T) * order * (order | 1)},
           factor_square<Element<T>>, uplo, first, for_kernel(a), failed);
    return;
  }
  const Index left = ceil_div(a.rows, 2 * tuning::shared_square<T>) * tuning::shared_square<T>;
  const Index right = a.rows - left;
  const bool lower = uplo == Uplo::lower;
  const Block<T> a11 = a.block(0, 0, left, left);
  const Block<T> between = lower ? a.block(left, 0, right, left) : a.block(0, left, left, right);
  const Block<T> a22 = a.block(left, left, right, right);
  factor_from(gpu, uplo, first, a11, failed);
  trsm(gpu, lower ? Side::right : Side::left, uplo, Op::adjoint, Diagonal::stored, a11, between);
  herk(gpu, uplo, lower ? Op::none : Op::adjoint, between, a22);
  factor_from(gpu, uplo, first + left, a22, failed);
}

}  // namespace

template <Scalar T>
void factor_cholesky(Gpu& gpu, Uplo uplo, Block<T> a, Block<Index> failed) {
  factor_from(gpu, uplo, 0, a, failed);
}

#define INSTANTIATE(T) template void factor_cholesky<T>(Gpu&, Uplo, Block<T>, Block<Index>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
