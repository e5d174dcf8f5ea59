// The loop of every entrywise kernel.
#pragma once

#include "codelets/cuda/launch.cuh"
#include "codelets/cuda/tuning.hpp"

namespace tegula::detail::cuda {

template <class Visit, class... Blocks>
__global__ void visit_entries(Shape shape, Visit visit, Blocks... blocks) {
  const Index row_step = Index{gridDim.x} * blockDim.x;
  const Index col_step = Index{gridDim.y} * blockDim.y;
  for (Index j = (Index{blockIdx.y} * blockDim.y) + threadIdx.y; j < shape.cols; j += col_step) {
    for (Index i = (Index{blockIdx.x} * blockDim.x) + threadIdx.x; i < shape.rows; i += row_step) {
      visit(i, j, blocks...);
    }
  }
}

/// Queues `visit(i, j, blocks...)` for each entry of `shape`, in any order. Neighbouring threads take neighbouring
/// rows.
template <class Visit, class... Blocks>
void for_each_entry(Gpu& gpu, Shape shape, Visit visit, Blocks... blocks) {
  if (shape.rows == 0 || shape.cols == 0) return;
  const Index across = ceil_div(shape.cols, tuning::entries_per_thread);
  const unsigned height = threads_for(shape.rows, tuning::block_threads);
  const unsigned width = threads_for(across, tuning::block_threads / height);
  launch(gpu, {.blocks = {blocks_for(shape.rows, height), blocks_for(across, width)}, .threads = {height, width}},
         visit_entries<Visit, Blocks...>, shape, visit, blocks...);
}

}  // namespace tegula::detail::cuda
