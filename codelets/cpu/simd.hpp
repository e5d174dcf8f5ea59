// Our own vector kernels, compiled for several instruction sets and chosen when the program runs.
#pragma once

#include <string>

#include "runtime/block.hpp"

namespace tegula::detail::cpu::simd {

/// The instruction set in use.
std::string target();

/// The largest absolute value; NaN if any value is NaN or infinite.
template <std::floating_point R>
R largest(const R* values, Index count);

/// The same for each row of a block.
template <std::floating_point R>
void largest_of_rows(Block<const R> a, R* most);

/// The representation is that of `codelets/cuda/householder.hpp`.
template <Scalar T>
void factor_leaves(Index leaf_rows, Block<T> a, Block<T> tau);

template <Scalar T>
void apply_leaves(Op op, Index leaf_rows, ConstBlock<T> v, ConstBlock<T> tau, Block<T> c);

/// `cpu::factor_panel` for a panel of a few dozen columns.
template <Scalar T>
void factor_narrow_panel(Block<T> v, Block<T> t, Block<T> r);

/// A P = Q R in LAPACK's packed form. Step j swaps column j with the longest of those left, `swaps[j]`.
template <Scalar T>
void factor_pivoted(Block<T> a, T* tau, Index* swaps);

/// What a reduction to tridiagonal or bidiagonal form finds, with a row for each step.
enum FoundColumn : std::uint8_t { diagonal_entry, beside_entry, left_tau, right_tau, found_columns };

/// Q^H A Q from the lower triangle of A, where it leaves Q as LAPACK's `hetrd` does.
template <Scalar T>
void tridiagonalize(Block<T> a, Block<T> found);

/// Q^H A P, upper bidiagonal, for an A that is not wide. Leaves the reflectors of Q below the diagonal of A, and those
/// of P, without its first row, below that of `right`.
template <Scalar T>
void bidiagonalize(Block<T> a, Block<T> right, Block<T> found);

/// See `codelets/cuda/givens.hpp`.
template <Scalar T>
void annihilate(bool seed, Block<T> r, ConstBlock<T> a, Block<T> rotations);

template <Scalar T>
void rotate(Op op, ConstBlock<T> rotations, Block<T> top, Block<T> c);

}  // namespace tegula::detail::cpu::simd
