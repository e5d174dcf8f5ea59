#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/permutation.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

struct MoveEntry {
  Axis axis;
  MovedParts parts;

  template <class E>
  __device__ void operator()(Index i, Index j, Block<Index> sources, Block<Index> targets, Block<const E> from,
                             Block<E> to) const {
    const auto move = [&](Index from_i, Index from_j, Index to_i, Index to_j) {
      if (parts.source.has(from_i, from_j) && parts.target.has(to_i, to_j)) to(to_i, to_j) = from(from_i, from_j);
    };
    if (axis == Axis::rows) {
      move(sources(i, 0), j, targets(i, 0), j);
    } else {
      move(i, sources(j, 0), i, targets(j, 0));
    }
  }
};

struct PickEntry {
  template <class E>
  __device__ void operator()(Index r, Index j, Block<const Index> plan, Block<const E> a, Block<E> picked) const {
    picked(r, j) = a(plan(r, plan_source), j);
  }
};

struct ExchangeEntry {
  Index first;

  template <class E>
  __device__ void operator()(Index r, Index j, Block<const Index> plan, Block<const E> top, Block<E> a,
                             Block<E> picked) const {
    const Index i = plan(r, plan_source) - first;
    if (i < 0 || i >= a.rows) return;
    picked(r, j) = a(i, j);
    if (plan(r, plan_displaced) >= 0 && plan(r, plan_displaced) < top.rows) a(i, j) = top(plan(r, plan_displaced), j);
  }
};

struct PickName {
  Index first;

  __device__ void operator()(Index r, Index /*j*/, Block<const Index> choice, Block<const Index> list,
                             Block<Index> picked) const {
    const Index i = choice(r, 0) - first;
    if (i >= 0 && i < list.rows) picked(r, 0) = list(i, 0);
  }
};

/// Where row `sources[r]` lies after the first r swaps. Step k sends the row at k to where its own source lies, so
/// following the sources retraces that. The count of the steps matters only to sources that are not all different.
__device__ Index place_at_step(const Index* sources, Index r) {
  Index place = sources[r];
  for (Index steps = r; steps > 0 && place >= 0 && place < r; --steps) place = sources[place];
  return place;
}

/// The row that the first `count` swaps bring to a place beyond them. As step k swaps row k with none before it, that
/// row can only have come down.
__device__ Index row_brought_to(Index place, const Index* swaps, Index count) {
#pragma unroll 8
  for (Index k = count - 1; k >= 0; --k) place = swaps[k] == place ? k : place;
  return place;
}

/// A thread traces its rows back through the swaps, instead of all rows being swapped in turn.
__global__ void trace_swaps(PlanColumn known, const Index* given, Block<Index> plan) {
  Index* const swaps = &plan(0, plan_swap);
  for (Index r = threadIdx.x; r < plan.rows; r += blockDim.x)
    swaps[r] = known == plan_swap ? given[r] : place_at_step(given, r);
  __syncthreads();
  for (Index r = threadIdx.x; r < plan.rows; r += blockDim.x) {
    const Index source = row_brought_to(swaps[r], swaps, r);
    plan(r, plan_source) = source;
    plan(r, plan_displaced) = source < plan.rows ? -1 : row_brought_to(source, swaps, plan.rows);
  }
}

}  // namespace

void complete_plan(Gpu& gpu, PlanColumn known, const Index* given, Block<Index> plan) {
  if (plan.rows == 0) return;
  launch(gpu, {.threads = threads_for(plan.rows, tuning::block_threads)}, trace_swaps, known, given, plan);
}

void pick_names(Gpu& gpu, Block<const Index> choice, Index first, Block<const Index> list, Block<Index> picked) {
  if (list.rows == 0) return;
  for_each_entry(gpu, {picked.rows, 1}, PickName{first}, choice, list, picked);
}

template <Scalar T>
void move_lines(Gpu& gpu, Axis axis, std::span<const Index> sources, std::span<const Index> targets, ConstBlock<T> from,
                Block<T> to, const MovedParts& parts) {
  const Index count = std::ssize(targets);
  const Shape moved = axis == Axis::rows ? Shape{count, to.cols} : Shape{to.rows, count};
  if (moved.rows == 0 || moved.cols == 0) return;
  const auto [from_lines, to_lines] = scratch_blocks<Index>(gpu, Shape{count, 1}, Shape{count, 1});
  upload(gpu, sources, from_lines);
  upload(gpu, targets, to_lines);
  for_each_entry(gpu, moved, MoveEntry{axis, parts}, from_lines, to_lines, for_kernel(from), for_kernel(to));
}

template <Scalar T>
void pick_rows(Gpu& gpu, Block<const Index> plan, ConstBlock<T> a, Block<T> picked) {
  for_each_entry(gpu, {picked.rows, picked.cols}, PickEntry{}, plan, for_kernel(a), for_kernel(picked));
}

template <Scalar T>
void exchange_rows(Gpu& gpu, Block<const Index> plan, Index first, ConstBlock<T> top, Block<T> a, Block<T> picked) {
  if (a.rows == 0) return;
  for_each_entry(gpu, {plan.rows, a.cols}, ExchangeEntry{first}, plan, for_kernel(top), for_kernel(a),
                 for_kernel(picked));
}

#define INSTANTIATE(T)                                                                                             \
  template void move_lines<T>(Gpu&, Axis, std::span<const Index>, std::span<const Index>, ConstBlock<T>, Block<T>, \
                              const MovedParts&);                                                                  \
  template void pick_rows<T>(Gpu&, Block<const Index>, ConstBlock<T>, Block<T>);                                   \
  template void exchange_rows<T>(Gpu&, Block<const Index>, Index, ConstBlock<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
