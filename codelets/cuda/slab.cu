// Each thread block has a range of the slab's rows, and a row belongs to one thread throughout.
//
// A column costs one sweep over the rows and one reduction. With x the part of column j below the diagonal, the sweep
// applies the last reflector and sums g(k) = x^H a(k) for every column k at once. Then g(j) is |x|^2, which gives the
// reflector v = (1, scale x), and v^H a(k) = a(j, k) + conj(scale) g(k). For k > j that is the update of column k, and
// for k < j it is the entry of V^H V that T needs.
//
// Every block adds the same partial sums in the same order, so all reach the same reflector, and take the same
// branches.
#include <cooperative_groups.h>

#include "codelets/cuda/launch.cuh"
#include "codelets/cuda/reflector.cuh"
#include "codelets/cuda/slab.hpp"
#include "codelets/cuda/slab_layout.cuh"
#include "codelets/cuda/tuning.hpp"
#include "codelets/cuda/warp.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

/// The start of a block's shared memory. Its rows follow.
template <class E, int Width>
struct alignas(16) SlabState {
  E warp_sums[tuning::block_threads / warp_size][Width];
  E factor[Width * (Width + 1)];

  // What the next sweep does to each row: multiplies the pivot column by `scale`, then subtracts `update[k]` times
  // that from each later column k.
  E scale;
  E update[Width];
  bool reflected;  ///< False if that only magnifies the column, which is then summed again.
};

/// One thread's part in the factorization. Row numbers count from the top of the head, which lies in block 0.
template <class E, int Width>
class SlabThread {
 public:
  __device__ SlabThread(SlabLayout layout, Head kind, Block<E> head, Block<E> body, Block<E> exchange)
      : kind_(kind), head_(head), body_(body), exchange_(exchange), width_(static_cast<int>(head.cols)) {
    const Index rows_left = width_ + body.rows - (blockIdx.x * layout.block_rows);
    const Index rows = rows_left < layout.block_rows ? rows_left : layout.block_rows;
    first_row_ = blockIdx.x * layout.block_rows;
    shared_rows_ = rows < layout.shared_rows ? static_cast<int>(rows) : layout.shared_rows;
    shared_stride_ = layout.shared_rows;
    global_rows_ = rows - shared_rows_;
  }

  __device__ __forceinline__ void factor(Block<E> t) {
    load_rows();
    if (leads()) set_sweep(from_real<E>(1), E{}, false);
    __syncthreads();
    // The pivot is the column that the sweep updates from. It lags one behind the column that is summed, except at the
    // start and while a column is magnified.
    for (int pivot = 0, column = 0;;) {
      const E warp_sum = sweep(pivot, column);
      if (column == width_) break;
      reduce_and_reflect(warp_sum, column);
      pivot = column;
      if (state().reflected) ++column;
    }
    extend_t(width_ - 1);
    __syncthreads();
    store_rows();
    if (blockIdx.x == 0 && thread() < width_) {
      for (int j = 0; j < width_; ++j) t(thread(), j) = t_factor().entry(thread(), j);
    }
  }

 private:
  using State = SlabState<E, Width>;

  static __device__ int thread() { return static_cast<int>(threadIdx.x); }
  static __device__ int threads() { return static_cast<int>(blockDim.x); }
  static __device__ int own_column() { return thread() % Width; }
  static __device__ bool leads() { return thread() < warp_size; }  ///< The first warp makes the reflectors.
  static __device__ State& state() { return *shared_memory<State>(); }
  static __device__ TriangularFactor<E> t_factor() { return {state().factor, Width + 1}; }
  static __device__ E* shared_row(int i) { return reinterpret_cast<E*>(&state() + 1) + i; }

  /// Where a row lies in global memory. Entries before `first_stored` are zeros that are not there.
  struct Home {
    E* row;
    Index stride;
    int first_stored;
  };
  [[nodiscard]] __device__ Home home(Index row) const {
    if (row >= width_) return {&body_(row - width_, 0), body_.ld, 0};
    return {&head_(row, 0), head_.ld, kind_ == Head::triangular ? static_cast<int>(row) : 0};
  }

  __device__ __forceinline__ void load_rows() const {
    for (int i = thread(); i < shared_rows_; i += threads()) {
      const Home from = home(first_row_ + i);
      E row[Width];  // All loads are in flight before the first store.
#pragma unroll
      for (int k = 0; k < Width; ++k) row[k] = k >= from.first_stored && k < width_ ? from.row[k * from.stride] : E{};
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        if (k < width_) shared_row(i)[k * shared_stride_] = row[k];
      }
    }
  }

  __device__ __forceinline__ void store_rows() const {
    for (int i = thread(); i < shared_rows_; i += threads()) {
      const Home to = home(first_row_ + i);
      for (int k = to.first_stored; k < width_; ++k) to.row[k * to.stride] = shared_row(i)[k * shared_stride_];
    }
  }

  /// Updates one row below the pivot, and if it is `summed` adds its terms of g for `column`. Returns whether its
  /// entry there counts and is not zero.
  template <class Stride>
  __device__ __forceinline__ bool sweep_row(E* entries, Stride stride, int pivot, int column, bool summed,
                                            E (&sums)[Width]) const {
    const E v = entries[pivot * stride] * state().scale;
    E row[Width];
    E x{};
#pragma unroll
    for (int k = 0; k < Width; ++k) row[k] = k < width_ ? entries[k * stride] : E{};
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (k >= pivot) row[k] = k == pivot ? v : row[k] - (v * state().update[k]);
      if (k == column && summed) x = conj(row[k]);
    }
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (k >= pivot && k < width_) entries[k * stride] = row[k];
      sums[k] = sums[k] + (x * row[k]);
    }
    return real(x) != 0 || imag(x) != 0;
  }

  /// Returns this warp's part of g(own_column).
  __device__ __forceinline__ E sweep(int pivot, int column) const {
    E sums[Width] = {};
    bool nonzero = false;
    for (int i = thread(); i < shared_rows_; i += threads()) {
      const Index row = first_row_ + i;
      if (row > pivot) nonzero |= sweep_row(shared_row(i), shared_stride_, pivot, column, row > column, sums);
    }
    for (Index i = thread(); i < global_rows_; i += threads()) {
      nonzero |= sweep_row(&body_(first_row_ + shared_rows_ + i - width_, 0), body_.ld, pivot, column, true, sums);
    }
#pragma unroll
    for (int k = 0; k < Width; ++k) {  // Entries whose squares underflow must still be reflected away.
      if (k == column && nonzero) sums[k] = sums[k] + from_real<E>(Magnifier<RealPart<E>>::least_normal);
    }
    return sum_each(sums, thread());
  }

  /// Gives the leading warp the block's sum of the warps' parts.
  static __device__ __forceinline__ E sum_over_warps(E warp_sum) {
    if (thread() % warp_size < Width) state().warp_sums[thread() / warp_size][own_column()] = warp_sum;
    __syncthreads();
    E sum{};
    if (!leads()) return sum;
    for (int warp = 0; warp < threads() / warp_size; ++warp) sum = sum + state().warp_sums[warp][own_column()];
    return sum;
  }

  /// Turns the leading warp's `sum` into that over all blocks, and its `top` into that of block 0.
  __device__ __forceinline__ void share_across_blocks(E& sum, E& top) {
    // Rounds alternate between two halves, so a fast block cannot overwrite what a slow one has yet to read.
    const int blocks = static_cast<int>(gridDim.x);
    const Block<E> posted = exchange_.col_range(odd_round_ ? blocks + 1 : 0, blocks + 1);
    odd_round_ = !odd_round_;
    if (thread() < Width) {
      posted(thread(), blockIdx.x) = sum;
      if (blockIdx.x == 0) posted(thread(), blocks) = top;
    }
    cooperative_groups::this_grid().sync();
    top = posted(own_column(), blocks);
    E part{};
#pragma unroll 8
    for (int b = thread() / Width; b < blocks; b += threads() / Width) part = part + posted(own_column(), b);
    sum = sum_over_warps(sum_periodic<Width>(part));
  }

  __device__ __forceinline__ void reduce_and_reflect(E warp_sum, int column) {
    E sum = sum_over_warps(warp_sum);
    E top = holds_head_column() ? shared_row(column)[thread() * shared_stride_] : E{};
    if (gridDim.x > 1) share_across_blocks(sum, top);
    if (leads()) reflect(column, sum, top);
    extend_t(column - 1);
    __syncthreads();
  }

  [[nodiscard]] __device__ bool holds_head_column() const { return blockIdx.x == 0 && thread() < width_; }

  /// Lane k of the leading warp brings g(k) and a(j, k). Finishes row j of R, and prepares the next sweep.
  __device__ __forceinline__ void reflect(int j, E sum, E top) {
    using R = RealPart<E>;
    const R x_squared = from_lane(real(sum), j);
    const E alpha = magnifier_.magnified(from_lane(top, j));
    if (magnifier_.magnifies(squared_modulus(alpha) + x_squared)) {
      set_sweep(from_real<E>(Magnifier<R>::factor), E{}, false);
      return;
    }
    const Reflector<E> reflector = make_reflector(alpha, x_squared);
    const E beta = from_real<E>(magnifier_.restored(reflector.beta));
    magnifier_ = {};
    const E projection = top + (conj(reflector.scale) * sum);
    const E update = conj(reflector.tau) * projection;
    set_sweep(reflector.scale, update, true);
    if (!holds_head_column()) return;
    const int k = thread();
    if (k <= j) t_factor().product(k, j) = k == j ? reflector.tau : conj(projection);
    if (k >= j) shared_row(j)[k * shared_stride_] = k == j ? beta : top - update;
  }

  static __device__ void set_sweep(E scale, E update, bool reflected) {
    if (thread() < Width) state().update[thread()] = update;
    if (thread() != 0) return;
    state().scale = scale;
    state().reflected = reflected;
  }

  /// The last warp builds column j of T while it would otherwise wait for the next reflector.
  static __device__ void extend_t(int j) {
    const int i = thread() - (threads() - warp_size);
    if (blockIdx.x == 0 && i >= 0 && i < j) t_factor().extend(i, j);
  }

  Head kind_;
  Block<E> head_;
  Block<E> body_;
  Block<E> exchange_;
  int width_;
  Index first_row_;
  int shared_rows_;
  int shared_stride_;
  Index global_rows_;
  Magnifier<RealPart<E>> magnifier_;
  bool odd_round_ = false;
};

template <class E, int Width>
__global__ void __launch_bounds__(tuning::block_threads, 1)
    factor_slab_kernel(SlabLayout layout, Head kind, Block<E> head, Block<E> body, Block<E> t, Block<E> exchange) {
  SlabThread<E, Width>(layout, kind, head, body, exchange).factor(t);
}

template <class E, int Width>
void launch_slab(Gpu& gpu, Head kind, Block<E> head, Block<E> body, Block<E> t, Block<E> exchange) {
  const auto [grid, layout] = spread_slab<E, SlabState<E, Width>>(gpu, {head.rows + body.rows, head.cols}, warp_size);
  launch(gpu, grid, factor_slab_kernel<E, Width>, layout, kind, head, body, t, exchange);
}

}  // namespace

template <Scalar T>
Index slab_width(const Gpu& gpu, Index rows) {
  return widest_slab<Element<T>, SlabState<Element<T>, tuning::wide_slab<T>>>(gpu, rows);
}

template <Scalar T>
Shape slab_exchange(const Gpu& gpu) {
  return {tuning::wide_slab<T>, 2 * (Index{gpu.limits().multiprocessors} + 1)};
}

template <Scalar T>
void factor_slab(Gpu& gpu, Head kind, Block<T> head, Block<T> body, Block<T> t, Block<T> exchange) {
  const auto launcher = head.cols <= tuning::narrow_slab ? launch_slab<Element<T>, tuning::narrow_slab>
                                                         : launch_slab<Element<T>, tuning::wide_slab<T>>;
  launcher(gpu, kind, for_kernel(head), for_kernel(body), for_kernel(t), for_kernel(exchange));
}

#define INSTANTIATE(T)                             \
  template Index slab_width<T>(const Gpu&, Index); \
  template Shape slab_exchange<T>(const Gpu&);     \
  template void factor_slab<T>(Gpu&, Head, Block<T>, Block<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
