#pragma once

#include <memory>
#include <vector>

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail {

/// The size of each row or column of a part.
template <Scalar T>
struct MeasureLines {
  static constexpr auto name = "measure";
  NormKind measure;
  Axis axis;
  Part part;

  void cpu(In<T> a, Out<double> sizes) const { cpu::measure<T>(measure, axis, part, a, sizes); }
  void cuda(Gpu& gpu, In<T> a, Out<double> sizes) const { cuda::measure<T>(gpu, measure, axis, part, a, sizes); }
};

/// The same for host code, which saves a task and a tile where there is no GPU.
template <Scalar T>
struct MeasureOnHost {
  static constexpr auto name = "measure";
  MeasureLines<T> measure;
  std::shared_ptr<std::vector<double>> sizes;

  void cpu(In<T> a) const {
    const Index count = measure.axis == Axis::rows ? a.rows : a.cols;
    sizes->resize(static_cast<std::size_t>(count));
    measure.cpu(a, {{sizes->data(), count, 1, count}});
  }
};

}  // namespace tegula::detail
