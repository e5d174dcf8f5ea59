#pragma once

#include <vector>

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// Multiplies entry (i, j) of the part by 2^(rows[i] + cols[j]). An empty vector stands for zeros.
template <Scalar T>
struct Scale {
  static constexpr auto name = "scale";
  std::vector<int> rows;
  std::vector<int> cols;
  Part part;

  void cpu(InOut<T> a) const { cpu::scale<T>(rows, cols, a, part); }
  void cuda(Gpu& gpu, InOut<T> a) const { cuda::scale<T>(gpu, rows, cols, a, part); }
};

}  // namespace tegula::detail
