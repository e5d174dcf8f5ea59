#pragma once

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// The size of each row or column of a part.
template <Scalar T>
struct MeasureLines {
  static constexpr auto name = "measure";
  Measure measure;
  Lines lines;
  Part part;

  void cpu(In<T> a, Out<double> sizes) const { cpu::measure<T>(measure, lines, part, a, sizes); }
  void cuda(Gpu& gpu, In<T> a, Out<double> sizes) const { cuda::measure<T>(gpu, measure, lines, part, a, sizes); }
};

}  // namespace tegula::detail
