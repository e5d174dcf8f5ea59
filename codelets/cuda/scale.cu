#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/entrywise.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

struct ScaleEntry {
  Part part;

  template <class E>
  __device__ void operator()(Index i, Index j, Block<int> rows, Block<int> cols, Block<E> a) const {
    if (i < part.first_row(j, a.rows) || i >= part.end_row(j, a.rows)) return;
    const int exponent = (rows.rows > 0 ? rows(i, 0) : 0) + (cols.rows > 0 ? cols(j, 0) : 0);
    if (exponent == 0) return;
    const E x = a(i, j);
    if constexpr (has_imaginary_part<E>) {
      a(i, j) = {std::scalbn(x.re, exponent), std::scalbn(x.im, exponent)};
    } else {
      a(i, j) = std::scalbn(x, exponent);
    }
  }
};

struct DivideEntry {
  template <class R, class E>
  __device__ void operator()(Index i, Index j, Block<R> divisors, Block<E> a) const {
    a(i, j) = a(i, j) / divisors(j, 0);
  }
};

}  // namespace

template <Scalar T>
void scale(Gpu& gpu, std::span<const int> rows, std::span<const int> cols, Block<T> a, Part part) {
  if (a.rows == 0 || a.cols == 0 || (rows.empty() && cols.empty())) return;
  const auto [of_rows, of_cols] = scratch_blocks<int>(gpu, Shape{std::ssize(rows), 1}, Shape{std::ssize(cols), 1});
  upload(gpu, rows, of_rows);
  upload(gpu, cols, of_cols);
  for_each_entry(gpu, {a.rows, a.cols}, ScaleEntry{part}, of_rows, of_cols, for_kernel(a));
}

template <Scalar T>
void divide_columns(Gpu& gpu, std::span<const Real<T>> divisors, Block<T> a) {
  if (a.rows == 0 || a.cols == 0) return;
  const auto [on_device] = scratch_blocks<Real<T>>(gpu, Shape{a.cols, 1});
  upload(gpu, divisors, on_device);
  for_each_entry(gpu, {a.rows, a.cols}, DivideEntry{}, on_device, for_kernel(a));
}

#define INSTANTIATE(T)                                                       \
  template void divide_columns<T>(Gpu&, std::span<const Real<T>>, Block<T>); \
  template void scale<T>(Gpu&, std::span<const int>, std::span<const int>, Block<T>, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
