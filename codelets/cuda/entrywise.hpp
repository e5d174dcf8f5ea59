// Kernels that visit each entry of a block once. Empty blocks are valid.
#pragma once

#include "codelets/modes.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

template <Scalar T>
void copy(Gpu& gpu, Transform transform, ConstBlock<T> from, Block<T> to);

/// Sets entry (i, j) to `on_diagonal` where j - i equals `diagonal`, and to `elsewhere` otherwise.
template <Scalar T>
void fill(Gpu& gpu, T elsewhere, T on_diagonal, Index diagonal, Block<T> a);

/// Multiplies entry (i, j) of the part by 2^(rows[i] + cols[j]), as `scalbn` does. An empty span stands for zeros. The
/// spans are host memory that stays valid until the stream has done the work.
template <Scalar T>
void scale(Gpu& gpu, std::span<const int> rows, std::span<const int> cols, Block<T> a, Part part = {});

/// The span is host memory, as for `scale`.
template <Scalar T>
void divide_columns(Gpu& gpu, std::span<const Real<T>> divisors, Block<T> a);

/// Rounds to another precision, from T to `Single<T>`, from `float` to a half, or back; or makes a real block complex
/// in its own precision.
template <Storable From, Storable To>
void convert(Gpu& gpu, Block<const From> from, Block<To> to);

/// Sets to zero each entry whose real and imaginary parts are both no larger than `noise`.
template <Scalar T>
void flush(Gpu& gpu, Real<T> noise, Block<T> a);

/// Writes the measure of each column or row into the single column of `sizes`. Only `part` is read.
template <Scalar T>
void measure(Gpu& gpu, NormKind measure, Axis axis, Part part, Block<const T> a, Block<double> sizes);

}  // namespace tegula::detail::cuda
