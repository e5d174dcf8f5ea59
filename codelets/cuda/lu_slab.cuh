// LU of a slab by partial pivoting, in one kernel launch.
//
// A column costs one sweep and one search. The sweep eliminates the column from each row below the pivot, and notes the
// largest entry of the next. The search compares those within warps, then within the block. If there are several
// blocks, each then offers its best row in full, so that one grid barrier settles both the pivot and the swap.
//
// Candidates are totally ordered, so all threads of all blocks find the same pivot, and take the same branches.
#pragma once

#include <cooperative_groups.h>

#include "codelets/cuda/slab_layout.cuh"
#include "codelets/cuda/warp.cuh"

namespace tegula::detail::cuda {

template <class R>
struct PivotCandidate {
  static constexpr R infinite = std::numeric_limits<R>::infinity();

  R size;
  Index row;

  static __device__ PivotCandidate none() { return {-1, 0}; }

  template <class E>
  static __device__ PivotCandidate of(E entry, Index row) {
    const R size = std::abs(real(entry)) + std::abs(imag(entry));
    return {size < infinite ? size : infinite, row};
  }

  [[nodiscard]] __device__ bool exists() const { return size >= 0; }

  __device__ void consider(PivotCandidate other) {
    if (other.size > size || (other.size == size && other.row < row)) *this = other;
  }
};

/// A row as one thread block shows it to the others.
template <class E>
struct OfferedRow {
  PivotCandidate<RealPart<E>> candidate;
  E entries[tuning::wide_slab<E>];
};

/// The start of a block's shared memory. Its rows follow.
template <class E>
struct alignas(16) LuSlabState {
  PivotCandidate<RealPart<E>> candidates[warp_size];  ///< One for each warp, or for each thread of a partial warp.
  E pivot_row[tuning::wide_slab<E>];
};

/// One thread's part in the factorization. In a sweep it has whole rows, and in a swap the column with its own number.
template <class E>
class LuSlabThread {
 public:
  __device__ LuSlabThread(SlabLayout layout, Block<E> a, Block<OfferedRow<E>> offers)
      : layout_(layout), a_(a), offers_(offers), width_(static_cast<int>(a.cols)) {
    first_row_ = blockIdx.x * layout.block_rows;
    rows_ = a.rows - first_row_ < layout.block_rows ? a.rows - first_row_ : layout.block_rows;
    shared_rows_ = rows_ < layout.shared_rows ? static_cast<int>(rows_) : layout.shared_rows;
  }

  /// The pivots are counted from `origin` rows above the slab.
  __device__ __forceinline__ void factor(Index origin, Block<Index> pivots) const {
    for (int i = thread(); i < shared_rows_; i += threads()) copy_row(global_row(i), shared_row(i));
    Candidate own = Candidate::none();
    for (Index i = thread(); i < rows_; i += threads()) own.consider(Candidate::of(row(i)[0], first_row_ + i));
    for (int j = 0; j < width_; ++j) {
      const Candidate best = best_in_block(own);
      const Index pivot = gridDim.x == 1 ? swap_within_block(j, best) : swap_across_blocks(j, best);
      if (blockIdx.x == 0 && thread() == 0) pivots(j, 0) = origin + pivot;
      __syncthreads();
      own = sweep(j);
    }
    for (int i = thread(); i < shared_rows_; i += threads()) copy_row(shared_row(i), global_row(i));
  }

 private:
  using Candidate = PivotCandidate<RealPart<E>>;
  using State = LuSlabState<E>;

  template <class Stride>
  struct Row {
    E* entries;
    Stride stride;

    __device__ E& operator[](int k) const { return entries[k * stride]; }
  };

  static __device__ int thread() { return static_cast<int>(threadIdx.x); }
  static __device__ int threads() { return static_cast<int>(blockDim.x); }
  static __device__ State& state() { return *shared_memory<State>(); }

  // Row i of this block.
  [[nodiscard]] __device__ Row<int> shared_row(int i) const {
    return {reinterpret_cast<E*>(&state() + 1) + i, layout_.shared_rows};
  }
  [[nodiscard]] __device__ Row<Index> global_row(Index i) const { return {&a_(first_row_ + i, 0), a_.ld}; }
  [[nodiscard]] __device__ Row<Index> row(Index i) const {
    if (i >= shared_rows_) return global_row(i);
    return {shared_row(static_cast<int>(i)).entries, layout_.shared_rows};
  }

  /// Sets `to[k]` to `entry(k)` from column `first` on.
  template <class Stride, class Entry>
  __device__ __forceinline__ void assign(Row<Stride> to, int first, Entry entry) const {
    for (int k = first; k < width_; k += tuning::entries_in_flight) {
      E entries[tuning::entries_in_flight];
#pragma unroll
      for (int n = 0; n < tuning::entries_in_flight; ++n) entries[n] = k + n < width_ ? entry(k + n) : E{};
#pragma unroll
      for (int n = 0; n < tuning::entries_in_flight; ++n) {
        if (k + n < width_) to[k + n] = entries[n];
      }
    }
  }

  template <class From, class To>
  __device__ __forceinline__ void copy_row(From from, To to) const {
    assign(to, 0, [from](int k) { return from[k]; });
  }

  /// Eliminates column j from this thread's rows, and returns their best candidate for the next.
  __device__ __forceinline__ Candidate sweep(int j) const {
    const E* pivot_row = state().pivot_row;
    const Divisor<E> pivot(is_zero(pivot_row[j]) ? from_real<E>(1) : pivot_row[j]);
    Candidate best = Candidate::none();
    const auto eliminate = [&](auto entries, Index i) {
      if (first_row_ + i <= j) return;
      const E multiplier = pivot.divide(entries[j]);
      entries[j] = multiplier;
      assign(entries, j + 1, [&](int k) { return entries[k] - (multiplier * pivot_row[k]); });
      if (j + 1 < width_) best.consider(Candidate::of(entries[j + 1], first_row_ + i));
    };
    int i = thread();
    for (; i < shared_rows_; i += threads()) eliminate(shared_row(i), i);
    for (Index rest = i; rest < rows_; rest += threads()) eliminate(global_row(rest), rest);
    return best;
  }

  /// Every thread gets the result. A barrier must lie between two calls.
  static __device__ __forceinline__ Candidate best_in_block(Candidate own) {
    const bool whole_warps = threads() >= warp_size;
    if (whole_warps) {
#pragma unroll
      for (int bits = 1; bits < warp_size; bits *= 2) {
        own.consider({from_partner(own.size, bits), from_partner(own.row, bits)});
      }
      if (thread() % warp_size == 0) state().candidates[thread() / warp_size] = own;
    } else {
      state().candidates[thread()] = own;
    }
    __syncthreads();
    for (int n = 0; n < (whole_warps ? threads() / warp_size : threads()); ++n) own.consider(state().candidates[n]);
    return own;
  }

  // These swap row j with the pivot's, leave a copy of the new row j in the state, and return the pivot.

  __device__ __forceinline__ Index swap_within_block(int j, Candidate best) const {
    if (const int k = thread(); k < width_) {
      const E rising = row(best.row)[k];
      row(best.row)[k] = row(j)[k];
      row(j)[k] = state().pivot_row[k] = rising;
    }
    return best.row;
  }

  __device__ __forceinline__ Index swap_across_blocks(int j, Candidate best_here) const {
    // Steps alternate between two columns, so a fast block cannot overwrite what a slow one has yet to read.
    OfferedRow<E>* const offers = &offers_(0, j % 2);
    OfferedRow<E>& sinking = offers[gridDim.x];
    const int k = thread();
    if (k == 0) offers[blockIdx.x].candidate = best_here;
    if (k < width_ && best_here.exists()) offers[blockIdx.x].entries[k] = row(best_here.row - first_row_)[k];
    if (k < width_ && blockIdx.x == 0) sinking.entries[k] = row(j)[k];
    cooperative_groups::this_grid().sync();

    Candidate seen = Candidate::none();
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) seen.consider(offers[block].candidate);
    const Index pivot = best_in_block(seen).row;
    if (k < width_) {
      const Index winner = pivot / layout_.block_rows;
      const E rising = offers[winner].entries[k];
      if (blockIdx.x == winner) row(pivot - first_row_)[k] = sinking.entries[k];
      if (blockIdx.x == 0) row(j)[k] = rising;
      state().pivot_row[k] = rising;
    }
    return pivot;
  }

  SlabLayout layout_;
  Block<E> a_;
  Block<OfferedRow<E>> offers_;
  int width_;
  Index first_row_;
  Index rows_;
  int shared_rows_;
};

template <class E>
__global__ void __launch_bounds__(tuning::block_threads, 1)
    factor_lu_slab_kernel(SlabLayout layout, Index origin, Block<E> a, Block<Index> pivots,
                          Block<OfferedRow<E>> offers) {
  LuSlabThread<E>(layout, a, offers).factor(origin, pivots);
}

/// The most columns that a slab of this many rows should have.
template <class E>
Index lu_slab_width(const Gpu& gpu, Index rows) {
  return widest_slab<E, LuSlabState<E>>(gpu, rows);
}

/// Factors a slab that is no wider than it is tall, and counts its pivots from `origin` rows above it.
template <class E>
void factor_lu_slab(Gpu& gpu, Index origin, Block<E> a, Block<Index> pivots) {
  const auto [grid, layout] = spread_slab<E, LuSlabState<E>>(gpu, {a.rows, a.cols});
  const auto [offers] = scratch_blocks<OfferedRow<E>>(gpu, Shape{gpu.limits().multiprocessors + 1, 2});
  launch(gpu, grid, factor_lu_slab_kernel<E>, layout, origin, a, pivots, offers);
}

}  // namespace tegula::detail::cuda
