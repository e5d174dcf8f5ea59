#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/entrywise.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

template <class E>
struct FillEntry {
  E elsewhere;
  E on_diagonal;
  Index diagonal;

  __device__ void operator()(Index i, Index j, Block<E> a) const {
    a(i, j) = j - i == diagonal ? on_diagonal : elsewhere;
  }
};

template <class E>
struct FlushEntry {
  RealPart<E> noise;

  __device__ void operator()(Index i, Index j, Block<E> a) const {
    const E x = a(i, j);
    if (std::abs(real(x)) <= noise && std::abs(imag(x)) <= noise) a(i, j) = E{};
  }
};

}  // namespace

template <Scalar T>
void fill(Gpu& gpu, T elsewhere, T on_diagonal, Index diagonal, Block<T> a) {
  const FillEntry<Element<T>> fill_entry{for_kernel(elsewhere), for_kernel(on_diagonal), diagonal};
  for_each_entry(gpu, {a.rows, a.cols}, fill_entry, for_kernel(a));
}

template <Scalar T>
void flush(Gpu& gpu, Real<T> noise, Block<T> a) {
  for_each_entry(gpu, {a.rows, a.cols}, FlushEntry<Element<T>>{noise}, for_kernel(a));
}

#define INSTANTIATE(T)                                \
  template void fill<T>(Gpu&, T, T, Index, Block<T>); \
  template void flush<T>(Gpu&, Real<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
