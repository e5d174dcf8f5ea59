// Level 3 on matrices whose lines are in different orders. The result is updated where it lies. A factor that has
// another order is copied a panel at a time, as the steps come to it.
#pragma once

#include <tegula/types.hpp>

#include "algorithms/parts/permuted.hpp"
#include "codelets/blas/triangular.hpp"

namespace tegula::detail {

/// op(A), or the whole matrix that a triangle of A stands for, with its adjoint or its transpose as `op`.
template <Scalar T>
struct PermutedFactor {
  Permuted<T> matrix;
  Op op = Op::none;
  Part triangle{};
};

/// C = alpha A B + beta C, in panels of about that depth.
template <Scalar T>
void multiply(Graph& graph, T alpha, const PermutedFactor<T>& a, const PermutedFactor<T>& b, T beta,
              const Permuted<T>& c, Index depth);

/// See `products.hpp`. C has the natural order.
template <Scalar T>
void add_product_to_triangle(Graph& graph, T alpha, const PermutedFactor<T>& a, const PermutedFactor<T>& b, Uplo uplo,
                             Symmetry symmetry, const Tiled<T>& c, Index depth);

/// `solve_triangular` or `multiply_triangular`. The side of B that meets the triangle has the natural order.
template <Scalar T>
void apply_triangle(Graph& graph, bool solving, TriangularAction action, const Permuted<T>& a, const Tiled<T>& b,
                    Index depth);

}  // namespace tegula::detail
