// A panel of L D L^H on a device. `codelets/elimination/ldl.hpp` has the contract.
#pragma once

#include "codelets/elimination/pivot_table.hpp"
#include "runtime/block.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

template <Scalar T>
void ldl_multipliers(Gpu& gpu, Op mirror, ConstBlock<T> top, ConstBlock<T> pivots, Block<const Index> permutation,
                     ConstBlock<T> a, Block<T> l, Block<T> x);

}  // namespace tegula::detail::cuda
