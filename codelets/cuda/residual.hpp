// The kernels of refinement. `codelets/residual/residual.hpp` has their contracts.
#pragma once

#include "codelets/residual/doubled.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

template <Scalar T>
void doubled_product(Gpu& gpu, Op op, double least, bool fresh, Block<const T> a, Block<const Double<T>> x,
                     Block<const Double<T>> x_low, Block<Double<T>> sums);

template <class Visit, class... Blocks>
void visit_doubled(Gpu& gpu, Shape shape, Visit visit, Blocks... blocks);

}  // namespace tegula::detail::cuda
