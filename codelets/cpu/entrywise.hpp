// Operations that visit each entry of a block once. `codelets/cuda/entrywise.hpp` has their contracts.
#pragma once

#include "codelets/modes.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void copy(Transform transform, ConstBlock<T> from, Block<T> to);

template <Scalar T>
void fill(T elsewhere, T on_diagonal, Index diagonal, Block<T> a);

template <Scalar T>
void scale(std::span<const int> rows, std::span<const int> cols, Block<T> a, Part part = {});

template <Storable From, Storable To>
void convert(Block<const From> from, Block<To> to);

template <Scalar T>
void divide_columns(std::span<const Real<T>> divisors, Block<T> a);

template <Scalar T>
void flush(Real<T> noise, Block<T> a);

/// B += alpha A.
template <Scalar T>
void add(Real<T> alpha, ConstBlock<T> a, Block<T> b);

template <Scalar T>
void measure(NormKind measure, Axis axis, Part part, Block<const T> a, Block<double> sizes);

}  // namespace tegula::detail::cpu
