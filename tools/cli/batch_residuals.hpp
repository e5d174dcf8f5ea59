// LAPACK's test ratios for one matrix of a batch, in the one-norm. They are those of `residuals.hpp`, except that
// those of a solve are componentwise.
#pragma once

#include <complex>
#include <vector>

#include "tools/cli/summary.hpp"

namespace tegula::cli {

/// Its range is so wide that nothing has to be scaled.
struct Small {
  using Entry = std::complex<long double>;

  Index rows = 0;
  Index cols = 0;
  std::vector<Entry> entries = std::vector<Entry>(rows * cols);

  Entry& operator()(Index i, Index j) { return entries[i + (j * rows)]; }
  Entry operator()(Index i, Index j) const { return entries[i + (j * rows)]; }
};

// `unit` is the relative error that rounding explains, and `values` is a column.

std::vector<Residual> qr_residuals(const Small& a, const Small& q, const Small& r, double unit);
std::vector<Residual> solve_residuals(const Small& a, const Small& b, const Small& x, double unit);
std::vector<Residual> eigh_residuals(Small a, Uplo uplo, const Small& values, const Small& x, double unit);
std::vector<Residual> svd_residuals(const Small& a, const Small& values, const Small& u, const Small& vh, double unit);

}  // namespace tegula::cli
