#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/permutation.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

struct MoveEntry {
  Axis axis;

  template <class E>
  __device__ void operator()(Index i, Index j, Block<Index> sources, Block<Index> targets, Block<const E> from,
                             Block<E> to) const {
    if (axis == Axis::rows) {
      to(targets(i, 0), j) = from(sources(i, 0), j);
    } else {
      to(i, targets(j, 0)) = from(i, sources(j, 0));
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

}  // namespace

template <Scalar T>
void move_lines(Gpu& gpu, Axis axis, std::span<const Index> sources, std::span<const Index> targets, ConstBlock<T> from,
                Block<T> to) {
  const Index count = std::ssize(targets);
  const Shape moved = axis == Axis::rows ? Shape{count, to.cols} : Shape{to.rows, count};
  if (moved.rows == 0 || moved.cols == 0) return;
  const auto [from_lines, to_lines] = scratch_blocks<Index>(gpu, Shape{count, 1}, Shape{count, 1});
  upload(gpu, sources, from_lines);
  upload(gpu, targets, to_lines);
  for_each_entry(gpu, moved, MoveEntry{axis}, from_lines, to_lines, for_kernel(from), for_kernel(to));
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

#define INSTANTIATE(T)                                                                                              \
  template void move_lines<T>(Gpu&, Axis, std::span<const Index>, std::span<const Index>, ConstBlock<T>, Block<T>); \
  template void pick_rows<T>(Gpu&, Block<const Index>, ConstBlock<T>, Block<T>);                                    \
  template void exchange_rows<T>(Gpu&, Block<const Index>, Index, ConstBlock<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
