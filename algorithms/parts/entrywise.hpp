// Copying, filling and scaling whole matrices.
#pragma once

#include <vector>

#include "codelets/modes.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// Powers of two for the rows or columns of a matrix. Empty stands for all zeros.
using Exponents = std::vector<int>;

Exponents operator+(Exponents a, const Exponents& b);
Exponents operator-(Exponents a);

/// Empty where all would be zero.
Exponents slice(const Exponents& all, Range range);

inline Part triangle(Uplo uplo) { return {uplo == Uplo::lower ? Part::Kind::lower : Part::Kind::upper}; }

inline Transform transform_of(Op op) { return {.transpose = op != Op::none, .conjugate = op == Op::adjoint}; }

/// to = transform(from). Between ranks or GPUs, only the window travels.
template <Scalar T>
void copy(Queue queue, const Window<T>& from, const Window<T>& to, Transform transform = {});

/// The same between two pieces of workspace that no third rank has read, and which therefore skip it.
template <Scalar T>
void send(Queue queue, const Window<T>& from, const Window<T>& to);

/// to = transform(from), for any two tilings. Tiles of `from` that lie outside the transform's part are not touched.
template <Scalar T>
void copy(Graph& graph, const Tiled<T>& from, const Tiled<T>& to, Transform transform = {});

/// A new matrix with the same tiling and entries.
template <Scalar T>
Tiled<T> clone(Graph& graph, const Tiled<T>& a, Transform transform = {});

/// B += alpha A, for equal tilings.
template <Scalar T>
void add(Graph& graph, const Tiled<T>& a, const Tiled<T>& b, Real<T> alpha = 1);

/// A = beta A within a part, which is not read if beta is zero.
template <Scalar T>
void rescale(Graph& graph, T beta, const Tiled<T>& a, Part part = {}, bool real_diagonal = false);

/// Makes A the Hermitian matrix that a triangle of it stands for. The rest is not read.
template <Scalar T>
void mirror(Graph& graph, const Tiled<T>& a, Uplo uplo);

/// Column j is divided by `divisors[j]`.
template <Scalar T>
void divide_columns(Graph& graph, const Tiled<T>& a, const std::vector<Real<T>>& divisors);

/// Each row or column is multiplied by its factor.
template <Scalar T>
void multiply_lines(Graph& graph, const Tiled<T>& a, Axis axis, const std::vector<T>& factors);

/// Entry k of the diagonal gains `terms[k]`.
template <Scalar T>
void add_to_diagonal(Graph& graph, const Tiled<T>& a, const std::vector<T>& terms);

/// Zeros, with `diagonal` on the diagonal.
template <Scalar T>
void fill(Graph& graph, const Tiled<T>& a, T diagonal = 0);

template <Scalar T>
Window<T> zero_workspace(Graph& graph, Shape shape, int owner);

/// Multiplies entry (i, j) by 2^(rows[i] + cols[j]), within `part`. Exact, within the range of `T`.
template <Scalar T>
void scale(Graph& graph, const Tiled<T>& a, const Exponents& rows, const Exponents& cols, Part part = {});

}  // namespace tegula::detail
