// Products and triangular solves, on any tilings: the loops run over the cuts that the operands have in common.
#pragma once

#include "codelets/blas/triangular.hpp"
#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// A matrix as a factor of a product. Its tiles outside `part` count as zeros, and are not touched.
template <Scalar T>
struct OpView {
  Tiled<T> matrix;
  Op op = Op::none;
  Part part{};

  [[nodiscard]] Ranges row_ranges() const { return op == Op::none ? matrix.row_ranges() : matrix.col_ranges(); }
  [[nodiscard]] Ranges col_ranges() const { return op == Op::none ? matrix.col_ranges() : matrix.row_ranges(); }

  /// The window that `op` turns into rows i and columns j.
  [[nodiscard]] Window<T> operator()(Range i, Range j) const { return op == Op::none ? matrix(i, j) : matrix(j, i); }
  [[nodiscard]] int owner(Range i, Range j) const { return op == Op::none ? matrix.owner(i, j) : matrix.owner(j, i); }

  [[nodiscard]] bool has(Range i, Range j) const {
    if (op != Op::none) std::swap(i, j);
    return part.from(i.begin, j.begin).meets({i.size(), j.size()});
  }
};

/// C = alpha op(A) op(B) + beta C.
template <Scalar T>
void multiply(Graph& graph, T alpha, const OpView<T>& a, const OpView<T>& b, T beta, const Tiled<T>& c);

/// B = op(A)^-1 B, or B op(A)^-1. From the left, the blocks of B that lie outside `part` are skipped: they must be
/// zeros that come before the others, or come after them and not be wanted.
template <Scalar T>
void solve_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b, Part part = {});

/// B = op(A) B, or B op(A).
template <Scalar T>
void multiply_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b);

}  // namespace tegula::detail
