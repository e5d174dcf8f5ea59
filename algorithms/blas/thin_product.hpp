// Products with a few columns. Each tile of A is read once, where it lies, and only X and the sums of Y travel. The
// rows of those two may be cut anywhere, but their columns must lie in one tile.
#pragma once

#include "tiles/op_view.hpp"

namespace tegula::detail {

/// Y = alpha op(A) X, with op none or the adjoint.
template <Scalar T>
void multiply_thin(Graph& graph, Real<T> alpha, const OpView<T>& a, const Tiled<T>& x, const Tiled<T>& y);

/// The Hermitian matrix that a triangle stands for, as a factor of many such products.
template <Scalar T>
class HermitianOperand {
 public:
  /// It keeps whole copies of the diagonal blocks, which are cut where X and Y will be too.
  HermitianOperand(Graph& graph, const Tiled<T>& a, Uplo uplo, const Ranges& cuts);

  /// Y = alpha A X.
  void multiply_thin(Graph& graph, Real<T> alpha, const Tiled<T>& x, const Tiled<T>& y) const;

 private:
  Tiled<T> a_;
  Uplo uplo_;
  Ranges columns_;
  Windows<T> diagonal_;
};

}  // namespace tegula::detail
