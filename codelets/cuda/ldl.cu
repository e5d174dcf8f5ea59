#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/ldl.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

struct GatherColumns {
  template <class E>
  __device__ void operator()(Index i, Index j, Block<const Index> permutation, Block<const E> a, Block<E> x) const {
    const Index source = permutation(j, 0);
    x(i, j) = source >= 0 && source < a.cols ? a(i, source) : E{};
  }
};

struct DivideByPivots {
  template <class E>
  __device__ void operator()(Index i, Index j, Block<const E> pivots, Block<E> x, Block<E> l) const {
    E sum = x(i, j) * pivots(j, inverse_diagonal);
    if (j > 0 && !is_zero(pivots(j, inverse_above))) sum = plus_product(sum, x(i, j - 1), pivots(j, inverse_above));
    if (j + 1 < x.cols && !is_zero(pivots(j, inverse_below)))
      sum = plus_product(sum, x(i, j + 1), pivots(j, inverse_below));
    l(i, j) = sum;
  }
};

struct ConjugateEntry {
  template <class E>
  __device__ void operator()(Index i, Index j, Block<E> x) const {
    x(i, j) = conj(x(i, j));
  }
};

}  // namespace

template <Scalar T>
void ldl_multipliers(Gpu& gpu, Op mirror, ConstBlock<T> top, ConstBlock<T> pivots, Block<const Index> permutation,
                     ConstBlock<T> a, Block<T> l, Block<T> x) {
  const Shape shape{a.rows, a.cols};
  for_each_entry(gpu, shape, GatherColumns{}, permutation, for_kernel(a), for_kernel(x));
  trsm<T>(gpu, Side::right, Uplo::lower, mirror, Diagonal::unit, top, x);
  for_each_entry(gpu, shape, DivideByPivots{}, for_kernel(pivots), for_kernel(x), for_kernel(l));
  if (is_complex<T> && mirror == Op::transpose) for_each_entry(gpu, shape, ConjugateEntry{}, for_kernel(x));
}

#define INSTANTIATE(T)                                                                                        \
  template void ldl_multipliers<T>(Gpu&, Op, ConstBlock<T>, ConstBlock<T>, Block<const Index>, ConstBlock<T>, \
                                   Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
