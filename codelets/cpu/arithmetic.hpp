// Sums and multiples of the entries of blocks. `codelets/entrywise/arithmetic.hpp` has their contracts.
#pragma once

#include "codelets/arithmetic_modes.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void combine(const Combination<T>& how, ConstBlock<T> a, Block<T> b);

template <Scalar T>
void apply_vector(VectorOp op, Axis axis, std::span<const T> values, Block<T> a);

template <Scalar T>
void sum_columns(ConstBlock<T> weights, ConstBlock<T> a, Block<double> sums);

}  // namespace tegula::detail::cpu
