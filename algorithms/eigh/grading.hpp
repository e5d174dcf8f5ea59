// Whether the rows of a Hermitian matrix differ so much in size that one reduction would lose its low values.
//
// The scale of row i is max(|a_ii|, r_i^2 / r), where r_i is its largest entry, and r that of the matrix. For D A D
// with an even A that is about d_i^2, even if the diagonal is zero. For a penalty it is the diagonal entry.
#pragma once

#include <optional>

#include "algorithms/eigh/orthogonalizer.hpp"
#include "algorithms/parts/norms.hpp"

namespace tegula::detail {

template <Scalar T>
struct Grading {
  Tiled<T> a;    ///< A copy of the matrix, with both triangles.
  int exponent;  ///< The copy has been multiplied by this power of two, and so have the next two.
  Norms scales;  ///< Of the rows. A row of zeros has the least of the others.
  double floor;  ///< The least scale, in the units of the values. Errors of epsilon times this are in the data.
};

/// Collective. `sizes` are the largest parts of the triangle's columns, or of its rows. They mostly settle it, and then
/// there is no task and no wait.
template <Scalar T>
bool is_graded(Graph& graph, const Tiled<T>& a, Uplo uplo, const Norms& sizes);

/// The same for the lower triangle: nothing, unless it is graded. `b` is null if there is no B.
template <Scalar T>
std::optional<Grading<T>> find_grading(Graph& graph, const Tiled<T>& a, const Norms& sizes, const Orthogonalizer<T>* b);

}  // namespace tegula::detail
