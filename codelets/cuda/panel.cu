// Recursive QR (Elmroth and Gustavson) with slabs at the bottom. With A = (A1, A2):
//   A1 = (I - V1 T1 V1^H) R1;  A2 <- (I - V1 T1^H V1^H) A2;  its lower part gives V2 and T2;  T12 = -T1 V1^H V2 T2.
// R is set aside as it appears, and V gets its ones and zeros, so that each of those products is one plain GEMM.
#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/entrywise.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/householder.hpp"
#include "codelets/cuda/panel.hpp"
#include "codelets/cuda/slab.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

/// For columns whose diagonal starts in row `first`.
struct SetRAside {
  Index first;

  template <class E>
  __device__ void operator()(Index i, Index j, Block<E> a, Block<E> r) const {
    if (i > first + j) return;
    r(i, j) = a(i, j);
    a(i, j) = from_real<E>(i == first + j ? 1 : 0);
  }
};

struct PutRBack {
  template <class E>
  __device__ void operator()(Index i, Index j, Block<E> a, Block<E> r) const {
    if (i <= j) a(i, j) = r(i, j);
  }
};

template <Scalar T>
struct RecursivePanel {
  Gpu& gpu;
  Block<T> a;
  Block<T> t;
  PanelWorkspace<T> workspace;
  Index slab;

  void factor_as_slab(Index first, Index width) const {
    const Index end = first + width;
    factor_slab(gpu, Head::dense, a.block(first, first, width, width), a.block(end, first, a.rows - end, width),
                t.block(first, first, width, width), workspace.exchange);
  }

  void factor_columns(Wanted wanted, Index first, Index width) const {
    if (width <= slab) {
      factor_as_slab(first, width);
      const Shape top{first + width, width};
      for_each_entry(gpu, top, SetRAside{first}, for_kernel(a.block(0, first, top.rows, width)),
                     for_kernel(workspace.r.block(0, first, top.rows, width)));
      return;
    }
    const Index left = ceil_div(width, 2 * slab) * slab;
    const Index right = width - left;
    const Index middle = first + left;
    const Block<T> v1 = a.block(first, first, a.rows - first, left);
    const Block<T> a2 = a.block(first, middle, a.rows - first, right);
    const Block<T> t1 = t.block(first, first, left, left);
    const Block<T> t12 = t.block(first, middle, left, right);  // Free to hold other products until the last line.
    const Block<T> product{workspace.product.data, left, right, left};

    factor_columns(Wanted::all_of_t, first, left);
    gemm(gpu, Op::adjoint, Op::none, T{1}, v1, a2, T{0}, t12);
    gemm(gpu, Op::adjoint, Op::none, T{1}, t1, t12, T{0}, product);
    gemm(gpu, Op::none, Op::none, T{-1}, v1, product, T{1}, a2);
    factor_columns(wanted, middle, right);
    if (wanted == Wanted::diagonal_of_t) return;

    const Index below = a.rows - middle;
    gemm(gpu, Op::adjoint, Op::none, T{1}, v1.row_range(left, below), a2.row_range(left, below), T{0}, t12);
    gemm(gpu, Op::none, Op::none, T{1}, t1, t12, T{0}, product);
    gemm(gpu, Op::none, Op::none, T{-1}, product, t.block(middle, middle, right, right), T{0}, t12);
  }
};

}  // namespace

template <Scalar T>
void factor_panel(Gpu& gpu, Wanted wanted, Block<T> a, Block<T> t, const PanelWorkspace<T>& workspace) {
  const RecursivePanel<T> panel{gpu, a, t, workspace, slab_width<T>(gpu, a.rows)};
  const Index w = a.cols;
  if (w <= panel.slab) {
    panel.factor_as_slab(0, w);
    return;
  }
  fill(gpu, T{0}, T{0}, 0, t);
  panel.factor_columns(wanted, 0, w);
  for_each_entry(gpu, {w, w}, PutRBack{}, for_kernel(a), for_kernel(workspace.r));
}

template <Scalar T>
void factor_panel(Gpu& gpu, Block<T> a, Block<T> t) {
  const Index w = a.cols;
  if (w == 0) return;
  const auto [exchange, r, product] = scratch_blocks<T>(gpu, slab_exchange<T>(gpu), Shape{w, w}, panel_product(w));
  factor_panel<T>(gpu, Wanted::all_of_t, a, t, {exchange, r, product});
}

#define INSTANTIATE(T)                                                                       \
  template void factor_panel<T>(Gpu&, Wanted, Block<T>, Block<T>, const PanelWorkspace<T>&); \
  template void factor_panel<T>(Gpu&, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
