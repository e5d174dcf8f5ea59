#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/arithmetic.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/warp.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

template <class E>
struct CombineEntry {
  E alpha, beta;
  bool reads_a, reads_b;
  Part part;
  bool real_diagonal;

  __device__ void operator()(Index i, Index j, Block<const E> a, Block<E> b) const {
    if (i < part.first_row(j, b.rows) || i >= part.end_row(j, b.rows)) return;
    E sum = reads_b ? beta * b(i, j) : E{};
    if (reads_a) sum = plus_product(sum, alpha, a(i, j));
    if constexpr (has_imaginary_part<E>) {
      if (real_diagonal && part.on_diagonal(i, j)) sum.im = 0;
    }
    b(i, j) = sum;
  }
};

struct ApplyValue {
  VectorOp op;
  Axis axis;

  template <class E>
  __device__ void operator()(Index i, Index j, Block<E> values, Block<E> a) const {
    const E value = values(axis == Axis::rows ? i : j, 0);
    a(i, j) = op == VectorOp::add ? value + a(i, j) : value * a(i, j);
  }
};

struct ComponentEntry {
  Component component;
  Part part;

  template <class R>
  __device__ void operator()(Index i, Index j, Block<const Complex<R>> from, Block<R> to) const {
    to(i, j) = !part.has(i, j) ? 0 : (component == Component::real ? from(i, j).re : from(i, j).im);
  }
  template <class R>
  __device__ void operator()(Index i, Index j, Block<const R> from, Block<Complex<R>> to) const {
    if (!part.has(i, j)) return;
    if (component == Component::real) to(i, j).re = from(i, j);
    to(i, j).im = component == Component::real ? 0 : from(i, j);
  }
};

/// A warp makes one of the partial sums of a column.
template <class E>
__global__ void sum_segments(Block<const E> weights, Block<const E> a, Block<double> sums) {
  const Index segments = sums.rows / 2;
  const Index warp = ((Index{blockIdx.x} * blockDim.x) + threadIdx.x) / warp_size;
  const Index lane = threadIdx.x % warp_size;
  const Index segment = warp % segments;
  const Index j = warp / segments;
  double re = 0;
  double im = 0;
  for (Index i = (segment * warp_size) + lane; j < a.cols && i < a.rows; i += segments * warp_size) {
    const E x = a(i, j);
    if constexpr (has_imaginary_part<E>) {
      const E w = weights.rows > 0 ? weights(i, j) : E{1, 0};
      re += (double{w.re} * x.re) + (double{w.im} * x.im);
      im += (double{w.re} * x.im) - (double{w.im} * x.re);
    } else {
      re += (weights.rows > 0 ? double{weights(i, j)} : 1.0) * x;
    }
  }
  re = sum_periodic<1>(re);
  im = sum_periodic<1>(im);
  if (j >= a.cols || lane != 0) return;
  sums(2 * segment, j) = re;
  sums((2 * segment) + 1, j) = im;
}

}  // namespace

template <Scalar T>
void combine(Gpu& gpu, const Combination<T>& how, ConstBlock<T> a, Block<T> b) {
  const CombineEntry<Element<T>> entry{
      for_kernel(how.alpha), for_kernel(how.beta), how.alpha != T{0}, how.beta != T{0}, how.part, how.real_diagonal};
  for_each_entry(gpu, {b.rows, b.cols}, entry, for_kernel(a), for_kernel(b));
}

template <Scalar T>
void apply_vector(Gpu& gpu, VectorOp op, Axis axis, std::span<const T> values, Block<T> a) {
  if (a.rows == 0 || a.cols == 0) return;
  const auto [on_device] = scratch_blocks<T>(gpu, Shape{std::ssize(values), 1});
  upload(gpu, values, on_device);
  for_each_entry(gpu, {a.rows, a.cols}, ApplyValue{op, axis}, for_kernel(on_device), for_kernel(a));
}

template <Scalar T>
void sum_columns(Gpu& gpu, ConstBlock<T> weights, ConstBlock<T> a, Block<double> sums) {
  const Index total = sums.rows / 2 * a.cols * warp_size;
  const unsigned threads = threads_for(total, tuning::block_threads);
  launch(gpu, {.blocks = static_cast<unsigned>(ceil_div(total, threads)), .threads = threads}, sum_segments<Element<T>>,
         for_kernel(weights), for_kernel(a), sums);
}

template <std::floating_point R>
void take_component(Gpu& gpu, Component component, Part part, ConstBlock<std::complex<R>> from, Block<R> to) {
  for_each_entry(gpu, {to.rows, to.cols}, ComponentEntry{component, part}, for_kernel(from), to);
}

template <std::floating_point R>
void put_component(Gpu& gpu, Component component, Part part, ConstBlock<R> from, Block<std::complex<R>> to) {
  for_each_entry(gpu, {to.rows, to.cols}, ComponentEntry{component, part}, from, for_kernel(to));
}

template void take_component<float>(Gpu&, Component, Part, ConstBlock<std::complex<float>>, Block<float>);
template void take_component<double>(Gpu&, Component, Part, ConstBlock<std::complex<double>>, Block<double>);
template void put_component<float>(Gpu&, Component, Part, ConstBlock<float>, Block<std::complex<float>>);
template void put_component<double>(Gpu&, Component, Part, ConstBlock<double>, Block<std::complex<double>>);

#define INSTANTIATE(T)                                                               \
  template void combine<T>(Gpu&, const Combination<T>&, ConstBlock<T>, Block<T>);    \
  template void apply_vector<T>(Gpu&, VectorOp, Axis, std::span<const T>, Block<T>); \
  template void sum_columns<T>(Gpu&, ConstBlock<T>, ConstBlock<T>, Block<double>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
