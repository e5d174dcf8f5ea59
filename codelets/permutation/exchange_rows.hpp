#pragma once

#include <vector>

#include "codelets/cpu/permutation.hpp"
#include "codelets/cuda/permutation.hpp"

namespace tegula::detail {

/// Takes a plan's pivot rows out of some blocks, and puts the rows of `top` that they displace in their stead.
template <Scalar T>
struct ExchangeRows {
  static constexpr auto name = "exchange_rows";
  std::vector<Index> firsts;  ///< The row of the plan at which each block starts.

  void cpu(In<Index> plan, In<T> top, List<InOut<T>> a, InOut<T> picked) const {
    for (std::size_t k = 0; k < a.size(); ++k) cpu::exchange_rows<T>(plan, firsts[k], top, a[k], picked);
  }
  void cuda(Gpu& gpu, In<Index> plan, In<T> top, List<InOut<T>> a, InOut<T> picked) const {
    for (std::size_t k = 0; k < a.size(); ++k) cuda::exchange_rows<T>(gpu, plan, firsts[k], top, a[k], picked);
  }
};

/// Only copies the pivot rows.
template <Scalar T>
struct PickRows {
  static constexpr auto name = "pick_rows";

  void cpu(In<Index> plan, In<T> a, Out<T> picked) const { cpu::pick_rows<T>(plan, a, picked); }
  void cuda(Gpu& gpu, In<Index> plan, In<T> a, Out<T> picked) const { cuda::pick_rows<T>(gpu, plan, a, picked); }
};

}  // namespace tegula::detail
