#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/entrywise.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/warp.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

/// Entry (i, j) of a destination with `rows` rows. `source` is read only where the part says so.
template <class E>
__device__ E transformed(const Transform& transform, Index i, Index j, Index rows, const E* source) {
  const Part& part = transform.part;
  if (i >= part.first_row(j, rows) && i < part.end_row(j, rows)) return transform.conjugate ? conj(*source) : *source;
  return from_real<E>(part.on_diagonal(i, j) ? 1 : 0);
}

struct CopyEntry {
  Transform transform;

  template <class E>
  __device__ void operator()(Index i, Index j, Block<const E> from, Block<E> to) const {
    const Part& part = transform.part;
    if (transform.keep_rest && (i < part.first_row(j, to.rows) || i >= part.end_row(j, to.rows))) return;
    to(i, j) = transformed(transform, i, j, to.rows, &from(i, j));
  }
};

struct ConvertEntry {
  template <class From, class To>
  __device__ void operator()(Index i, Index j, Block<const From> from, Block<To> to) const {
    const From x = from(i, j);
    if constexpr (Half<From> || Half<To>) {
      to(i, j) = static_cast<To>(x);
    } else {
      to(i, j) = from_parts<To>(static_cast<RealPart<To>>(real(x)), static_cast<RealPart<To>>(imag(x)));
    }
  }
};

/// Turns squares of side `blockDim.x` in shared memory, so that reads and writes both run down columns.
template <class E>
__global__ void copy_transposed(Transform transform, Block<const E> from, Block<E> to) {
  const Index side = blockDim.x;
  const Block<E> square{shared_memory<E>(), side, side, side + 1};  // The odd stride spreads a row over the banks.
  const Index x = threadIdx.x;
  for (Index left = blockIdx.y * side; left < to.cols; left += gridDim.y * side) {
    for (Index top = blockIdx.x * side; top < to.rows; top += gridDim.x * side) {
      for (Index y = threadIdx.y; y < side && top + y < to.rows && left + x < to.cols; y += blockDim.y) {
        square(y, x) = transformed(transform, top + y, left + x, to.rows, &from(left + x, top + y));
      }
      __syncthreads();
      for (Index y = threadIdx.y; y < side && top + x < to.rows && left + y < to.cols; y += blockDim.y) {
        to(top + x, left + y) = square(x, y);
      }
      __syncthreads();
    }
  }
}

}  // namespace

template <Scalar T>
void copy(Gpu& gpu, Transform transform, ConstBlock<T> from, Block<T> to) {
  if (to.rows == 0 || to.cols == 0) return;
  if (!transform.transpose) {
    for_each_entry(gpu, {to.rows, to.cols}, CopyEntry{transform}, for_kernel(from), for_kernel(to));
    return;
  }
  const unsigned side = threads_for(std::max(to.rows, to.cols), warp_size);
  launch(gpu,
         {.blocks = {blocks_for(to.rows, side), blocks_for(to.cols, side)},
          .threads = {side, blocks_for(side, tuning::entries_per_thread)},
          .shared_bytes = sizeof(T) * side * (side + 1)},
         copy_transposed<Element<T>>, transform, for_kernel(from), for_kernel(to));
}

template <Storable From, Storable To>
void convert(Gpu& gpu, Block<const From> from, Block<To> to) {
  for_each_entry(gpu, {to.rows, to.cols}, ConvertEntry{}, for_kernel(from), for_kernel(to));
}

#define INSTANTIATE(T)                                             \
  template void copy<T>(Gpu&, Transform, ConstBlock<T>, Block<T>); \
  template void convert(Gpu&, Block<const T>, Block<Single<T>>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE
template void convert(Gpu&, Block<const float>, Block<Float16>);
template void convert(Gpu&, Block<const float>, Block<BFloat16>);
template void convert(Gpu&, Block<const Float16>, Block<float>);
template void convert(Gpu&, Block<const BFloat16>, Block<float>);
template void convert(Gpu&, Block<const float>, Block<double>);
template void convert(Gpu&, Block<const std::complex<float>>, Block<std::complex<double>>);
template void convert(Gpu&, Block<const float>, Block<std::complex<float>>);
template void convert(Gpu&, Block<const double>, Block<std::complex<double>>);

}  // namespace tegula::detail::cuda
