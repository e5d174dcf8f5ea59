// Equilibration by powers of two, which is exact. All of these are collective, and wait.
#pragma once

#include <optional>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"

namespace tegula::detail {

/// Entry (i, j) has been multiplied by 2^(rows[i] + cols[j]).
struct Equilibration {
  Exponents rows;
  Exponents cols;
  Norms sizes;  ///< About the largest part of each column now.
};

/// The bits between the largest and the least.
int spread(const Exponents& exponents);

/// The logarithm of the condition number is convex in the exponents, so this is no worse than the worse of the two.
Exponents halfway(const Exponents& from, const Exponents& to);

/// Whether lines differ by only a few bits. Left as they are, they cost no more than those bits.
inline bool are_alike(const Exponents& exponents) { return spread(exponents) <= 3; }

/// Whether lines differ enough to cost three digits.
inline bool far_apart(const Exponents& exponents) { return spread(exponents) > 10; }

/// Whether a row that is not zero would lose half of its digits beside the largest.
template <Scalar T>
bool has_tiny_rows(const Norms& row_sizes);

/// Whether lines of these sizes are alike, and far from the ends of the range of `T`.
template <Scalar T>
bool is_even(const Norms& sizes);

/// The sizes of the rows, unless they and the columns are even for the type `Low`.
template <Scalar Low, Scalar T>
std::optional<Norms> rows_unless_even(Graph& graph, const Tiled<T>& a, const Norms& column_sizes);

/// Brings the largest part of each row and column near one. The sizes are those parts beforehand. A Hermitian matrix
/// stays Hermitian.
template <Scalar T>
Equilibration equilibrate(Graph& graph, const Tiled<T>& a, const Norms& row_sizes, const Norms& column_sizes);

/// The same, unless rows and columns are even already.
template <Scalar T>
Equilibration equilibrate_unless_even(Graph& graph, const Tiled<T>& a, const Norms& column_sizes);

/// Scales a part of a Hermitian matrix from both sides, so that its diagonal is near one, unless that is even enough
/// for single precision.
template <Scalar T>
Equilibration equilibrate_hermitian(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal, Part part);

/// Brings the largest part of each row of a Hermitian or symmetric matrix near one, unless they are even for single
/// precision. Only the lower triangle is read or written.
template <Scalar T>
Equilibration equilibrate_triangle(Graph& graph, const Tiled<T>& a);

/// Scales the columns alone, unless they are even.
template <Scalar T>
Equilibration equilibrate_columns(Graph& graph, const Tiled<T>& a, const Norms& column_sizes, Part part = {});

}  // namespace tegula::detail
