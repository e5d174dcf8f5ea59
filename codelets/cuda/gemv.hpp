// Matrix-vector products on a device. No launch shape changes a bit of their results.
#pragma once

#include "codelets/blas/gemv_settings.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// No block is empty.
template <Storable S>
void gemv(Gpu& gpu, const GemvSettings& settings, Block<const S> a, Block<const Widened<S>> x, Block<Widened<S>> y);

template <Scalar T>
void finish_gemv(Gpu& gpu, T alpha, ConstBlock<T> sums, T beta, Block<T> y);

}  // namespace tegula::detail::cuda
