// Householder reconstruction. The columns of Q are orthonormal, so with these signs every pivot has a modulus between
// 1 and 2, and elimination needs neither pivoting nor scaling.
#include "codelets/cuda/arithmetic.cuh"
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/householder.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

/// The sign is opposite to the pivot's real part, and so also to that of U(j, j), from which it can be recovered.
template <class E>
__device__ RealPart<E> sign_against(E pivot) {
  return -std::copysign(RealPart<E>{1}, real(pivot));
}

template <class E>
__device__ E shifted(E pivot) {
  return pivot - from_real<E>(sign_against(pivot));
}

/// Q - S = L U in shared memory, with `blockDim.y` threads for each row. Step j only reads row and column j, so it
/// takes one barrier: the shift of the diagonal and the division that gives L are left to the final store.
template <class E>
__global__ void eliminate_in_shared(Block<E> q) {
  const int order = static_cast<int>(q.rows);
  const int i = static_cast<int>(threadIdx.x);
  const int first = static_cast<int>(threadIdx.y);
  const int step = static_cast<int>(blockDim.y);
  const Block<E> a{shared_memory<E>(), order, order, order};
  for (int k = first; k < order; k += step) a(i, k) = q(i, k);
  for (int j = 0; j < order; ++j) {
    __syncthreads();
    if (i <= j) continue;
    const E multiplier = a(i, j) * reciprocal(shifted(a(j, j)));
    for (int k = j + 1 + first; k < order; k += step) a(i, k) = a(i, k) - (multiplier * a(j, k));
  }
  for (int k = first; k < order; k += step) {
    if (i > k) {
      q(i, k) = a(i, k) * reciprocal(shifted(a(k, k)));
    } else {
      q(i, k) = i == k ? shifted(a(k, k)) : a(i, k);
    }
  }
}

template <Scalar T>
void eliminate(Gpu& gpu, Block<T> q) {
  if (q.rows <= tuning::shared_square<T>) {
    const auto order = static_cast<unsigned>(q.rows);
    const unsigned per_row = std::min(blocks_for(order, tuning::entries_per_thread), tuning::block_threads / order);
    launch(gpu, {.threads = {order, per_row}, .shared_bytes = sizeof(T) * order * order},
           eliminate_in_shared<Element<T>>, for_kernel(q));
    return;
  }
  const Index left = ceil_div(q.rows, 2 * tuning::shared_square<T>) * tuning::shared_square<T>;
  const Index right = q.rows - left;
  const Block<T> q11 = q.block(0, 0, left, left);
  const Block<T> q12 = q.block(0, left, left, right);
  const Block<T> q21 = q.block(left, 0, right, left);
  const Block<T> q22 = q.block(left, left, right, right);
  eliminate(gpu, q11);
  trsm(gpu, Side::left, Uplo::lower, Op::none, Diagonal::unit, q11, q12);
  trsm(gpu, Side::right, Uplo::upper, Op::none, Diagonal::stored, q11, q21);
  gemm(gpu, Op::none, Op::none, T{-1}, q21, q12, T{1}, q22);
  eliminate(gpu, q22);
}

/// T = -U S, and R = S R on and above its diagonal.
struct ApplySigns {
  template <class E>
  __device__ void operator()(Index i, Index j, Block<E> lu, Block<E> r, Block<E> t) const {
    if (j < t.cols) t(i, j) = i <= j ? lu(i, j) * -sign_against(lu(j, j)) : E{};
    if (i <= j) r(i, j) = r(i, j) * sign_against(lu(i, i));
  }
};

}  // namespace

template <Scalar T>
void reconstruct_reflectors(Gpu& gpu, Block<T> q, Block<T> r, Block<T> t) {
  if (q.rows == 0) return;
  eliminate(gpu, q);
  for_each_entry(gpu, {q.rows, r.cols}, ApplySigns{}, for_kernel(q), for_kernel(r), for_kernel(t));
  trsm(gpu, Side::right, Uplo::lower, Op::adjoint, Diagonal::unit, q, t);
}

#define INSTANTIATE(T) template void reconstruct_reflectors<T>(Gpu&, Block<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
