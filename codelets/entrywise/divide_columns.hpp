#pragma once

#include <vector>

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

template <Scalar T>
struct DivideColumns {
  static constexpr auto name = "divide_columns";
  std::vector<Real<T>> divisors;

  void cpu(InOut<T> a) const { cpu::divide_columns<T>(divisors, a); }
  void cuda(Gpu& gpu, InOut<T> a) const { cuda::divide_columns<T>(gpu, divisors, a); }
};

}  // namespace tegula::detail
