// A pipeline of rotations within a thread block.
//
// Stage j is the threads with `threadIdx.x` equal to j. They keep row j of the top block in registers, and in step t
// rotate it against row t - j of the other block. A barrier separates the steps. Those other rows pass through a window
// in shared memory, which is refilled once for each round of steps.
#pragma once

#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/launch.cuh"
#include "codelets/cuda/tuning.hpp"
#include "codelets/qr/rotation.hpp"

namespace tegula::detail::cuda {

inline constexpr int round_steps = tuning::wavefronts_per_round;

/// Shares `visit(step, k)` among the block's threads, for each step of a round and each k below `count`. Neighbouring
/// threads take neighbouring steps.
template <class Visit>
__device__ __forceinline__ void for_each_in_round(int count, Visit visit) {
  const auto threads = static_cast<int>(blockDim.x * blockDim.y);
#pragma unroll 4
  for (auto n = static_cast<int>(threadIdx.x + (threadIdx.y * blockDim.x)); n < round_steps * count; n += threads) {
    visit(n % round_steps, n / round_steps);
  }
}

/// The rows that the stages meet in one round, as a ring at the start of shared memory.
template <class E>
class RowWindow {
 public:
  /// The last stage is w - 1 rows behind the first.
  TEGULA_HOST_DEVICE static int length_for(Index stages) { return static_cast<int>(stages) - 1 + round_steps; }
  TEGULA_HOST_DEVICE static std::size_t bytes_for(Index stages, Index cols) {
    return sizeof(E) * static_cast<std::size_t>(length_for(stages) * cols);
  }

  /// Column k of the row `offset` after the one that enters first in this round. The offset may be negative.
  __device__ E& operator()(int offset, int k) const { return shared_memory<E>()[slot(offset) + (k * length_)]; }

  __device__ void next_round() { origin_ = slot(round_steps); }

 private:
  [[nodiscard]] __device__ int slot(int offset) const {
    const int place = origin_ + offset;
    return place < 0 ? place + length_ : (place < length_ ? place : place - length_);
  }

  int length_ = length_for(blockDim.x);
  int origin_ = 0;
};

/// One thread's share of a stage's row: every `blockDim.y`-th column, of which it holds those in [first, end).
template <class E, int Count>
class StageRow {
 public:
  __device__ StageRow(int first, int end) : first_(first), end_(end) {}

  /// Calls `visit(entry, k)` for each column k that it holds.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      if (holds(n)) visit(entries_[n], column(n));
    }
  }

  __device__ __forceinline__ void rotate(Rotation<RealPart<E>> rotation, const RowWindow<E>& window, int offset) {
    const E s = from_parts<E>(rotation.s_re, rotation.s_im);
    E others[Count];  // All loads are in flight before the first store.
#pragma unroll
    for (int n = 0; n < Count; ++n) others[n] = holds(n) ? window(offset, column(n)) : E{};
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      if (!holds(n)) continue;
      window(offset, column(n)) = (others[n] * rotation.c) - (s * entries_[n]);
      entries_[n] = (entries_[n] * rotation.c) + (conj(s) * others[n]);
    }
  }

 private:
  static __device__ int column(int n) { return static_cast<int>(threadIdx.y + (n * blockDim.y)); }
  [[nodiscard]] __device__ bool holds(int n) const { return column(n) >= first_ && column(n) < end_; }

  int first_;
  int end_;
  E entries_[Count] = {};
};

/// The threads for a block of rotations and rows of `cols` entries, of which a thread can hold `count`. There are more
/// than that demands where the window would otherwise be slow to fill.
inline dim3 pipeline_threads(Shape rotations, Index cols, int count) {
  const Index stages = rotations.cols;
  const Index to_fill = ceil_div(std::min<Index>(rotations.rows, round_steps) * cols, tuning::entries_per_thread);
  const Index per_stage =
      std::clamp(ceil_div(to_fill, stages), ceil_div(cols, count), std::min(cols, tuning::block_threads / stages));
  return {static_cast<unsigned>(stages), static_cast<unsigned>(per_stage)};
}

}  // namespace tegula::detail::cuda
