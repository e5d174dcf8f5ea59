#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// Copies the diagonal of a square block into a row.
template <Scalar T>
struct CopyDiagonal {
  static constexpr auto name = "copy_diagonal";

  void cpu(In<T> a, Out<T> row) const { cpu::copy<T>({}, diagonal(a), row); }
  void cuda(Gpu& gpu, In<T> a, Out<T> row) const { cuda::copy<T>(gpu, {}, diagonal(a), row); }

  static Block<const T> diagonal(Block<const T> a) { return {a.data, 1, a.cols, a.ld + 1}; }
};

}  // namespace tegula::detail
