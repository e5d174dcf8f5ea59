// Products and triangular solves (`gemm`, `trsm`, `trmm`), on any tilings: the loops run over the cuts that the
// operands have in common.
#pragma once

#include <functional>

#include "codelets/blas/triangular.hpp"
#include "codelets/modes.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/op_view.hpp"

namespace tegula::detail {

/// For factors that are made as they are needed. It is called before the tasks that read these lines of the inner
/// dimension, which are then the only ones that are read until the next call.
using Fetch = std::function<void(Queue, Range)>;

/// C = alpha op(A) op(B) + beta C.
template <Scalar T>
void multiply(Graph& graph, T alpha, const OpView<T>& a, const OpView<T>& b, T beta, const Tiled<T>& c,
              const Fetch& fetch = {});

/// C += alpha op(A) op(B) within one triangle, whose diagonal is left real if it is Hermitian.
template <Scalar T>
void add_product_to_triangle(Graph& graph, T alpha, const OpView<T>& a, const OpView<T>& b, Uplo uplo,
                             const Tiled<T>& c, Symmetry symmetry = Symmetry::hermitian, const Fetch& fetch = {});

/// B = op(A)^-1 B, or B op(A)^-1. From the left, the blocks of B that lie outside `part` are skipped: they must be
/// zeros that come before the others, or come after them and not be wanted.
template <Scalar T>
void solve_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b, Part part = {},
                      const Fetch& fetch = {});

/// B = op(A) B, or B op(A).
template <Scalar T>
void multiply_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b,
                         const Fetch& fetch = {});

}  // namespace tegula::detail
