// The kernels of refinement. `codelets/residual/residual.hpp` has their contracts.
#pragma once

#include "codelets/residual/doubled.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void doubled_product(Op op, double least, bool fresh, Block<const T> a, Block<const Double<T>> x,
                     Block<const Double<T>> x_low, Block<Double<T>> sums);

template <class Visit, class... Blocks>
void visit_doubled(Shape shape, Visit visit, Blocks... blocks);

}  // namespace tegula::detail::cpu
