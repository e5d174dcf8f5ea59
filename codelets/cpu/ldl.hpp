// A panel of L D L^H on a core. `codelets/elimination/ldl.hpp` has the contracts.
#pragma once

#include "codelets/elimination/pivot_table.hpp"
#include "runtime/block.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void pivot_block(Op mirror, Block<T> a, Block<T> x, Block<T> pivots, Block<Index> order);

template <Scalar T>
void ldl_multipliers(Op mirror, ConstBlock<T> top, ConstBlock<T> pivots, Block<const Index> permutation,
                     ConstBlock<T> a, Block<T> l, Block<T> x);

}  // namespace tegula::detail::cpu
