// How a slab, a few columns of any height, is spread over thread blocks. Each keeps a range of the rows in shared
// memory, behind a `State` of the kernel's own, and leaves in global memory those that do not fit.
#pragma once

#include "codelets/cuda/launch.cuh"
#include "codelets/cuda/tuning.hpp"

namespace tegula::detail::cuda {

struct SlabLayout {
  Index block_rows;  ///< The rows of each thread block but the last. The top square lies in block 0.
  int shared_rows;   ///< How many of them fit in shared memory: odd, to spread a row over the banks.
};

/// The odd number of rows of `cols` entries that fit in one block's shared memory.
template <class E, class State>
Index shared_capacity(const Gpu& gpu, Index cols) {
  const auto entries = static_cast<Index>((gpu.limits().shared_memory - sizeof(State)) / sizeof(E));
  return ((entries / cols) - 1) | 1;
}

/// The most columns that a slab of this many rows should have.
template <class E, class State>
Index widest_slab(const Gpu& gpu, Index rows) {
  constexpr int wide = tuning::wide_slab<E>;
  return rows <= shared_capacity<E, State>(gpu, wide) * gpu.limits().multiprocessors ? wide : tuning::narrow_slab;
}

/// A block gets a power of two of threads, and no fewer than `least_threads` or the slab's columns.
template <class E, class State>
std::pair<Launch, SlabLayout> spread_slab(const Gpu& gpu, Shape slab, Index least_threads = 1) {
  const auto [rows, cols] = slab;
  const Index capacity = shared_capacity<E, State>(gpu, cols);
  // One block needs no grid barrier. A cooperative launch can count on one block for each multiprocessor.
  const Index wanted = rows <= std::min(capacity, tuning::lone_block_rows)
                           ? 1
                           : ceil_div(rows, std::min(capacity, tuning::slab_block_rows));
  const Index block_rows = std::max(ceil_div(rows, std::min<Index>(wanted, gpu.limits().multiprocessors)), cols);
  const Index shared_rows = std::min(block_rows | 1, capacity);
  const auto blocks = static_cast<unsigned>(ceil_div(rows, block_rows));
  return {{.blocks = blocks,
           .threads = threads_for(std::max(block_rows, least_threads), tuning::block_threads),
           .shared_bytes = sizeof(State) + (sizeof(E) * static_cast<std::size_t>(shared_rows * cols)),
           .cooperative = blocks > 1},
          {block_rows, static_cast<int>(shared_rows)}};
}

}  // namespace tegula::detail::cuda
