// Sums and multiples of the entries of blocks. `codelets/entrywise/` has their contracts.
#pragma once

#include "codelets/arithmetic_modes.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

template <Scalar T>
void combine(Gpu& gpu, const Combination<T>& how, ConstBlock<T> a, Block<T> b);

template <Scalar T>
void apply_vector(Gpu& gpu, VectorOp op, Axis axis, std::span<const T> values, Block<T> a);

template <Scalar T>
void sum_columns(Gpu& gpu, ConstBlock<T> weights, ConstBlock<T> a, Block<double> sums);

template <std::floating_point R>
void take_component(Gpu& gpu, Component component, Part part, ConstBlock<std::complex<R>> from, Block<R> to);

template <std::floating_point R>
void put_component(Gpu& gpu, Component component, Part part, ConstBlock<R> from, Block<std::complex<R>> to);

}  // namespace tegula::detail::cuda
