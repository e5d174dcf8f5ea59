// The SVD by Jacobi's method, preconditioned as by Drmac and Veselic (2008).
//
// With W P = Q R, the columns of R^H are far nearer to orthogonal than those of W, and its rotations give R^H Y = X S.
// Then W = (Q Y) S (P X)^H. No step makes an error that is large beside the column of W that it falls on. The rows of W
// are sorted by size first, which does about the same for them.
#pragma once

#include "algorithms/jacobi/blocks.hpp"
#include "algorithms/svd/decomposition.hpp"

namespace tegula::detail {

/// Its members are those of `Decomposition`. The layout of the settings is that of a pivoted QR.
template <Scalar T>
class JacobiSvd {
 public:
  JacobiSvd(Call& call, const Tiled<T>& w, const Norms& sizes, const SvdSettings& settings, const SvdRequest& request);

  [[nodiscard]] const std::vector<Real<T>>& values() const { return values_; }
  [[nodiscard]] int sweeps() const { return rotated_.sweeps; }
  [[nodiscard]] Tiled<T> rows_of(cpu::Basis basis) const;
  void form(cpu::Basis basis, const Tiled<T>& c);

 private:
  Call* call_;
  Permutation row_order_;
  std::unique_ptr<QrFactors<T>> qr_;
  Rotated<T> rotated_;
  Permutation order_;
  Norms lengths_;  ///< Of the columns of X S that are wanted.
  std::vector<Real<T>> values_;
};

}  // namespace tegula::detail
