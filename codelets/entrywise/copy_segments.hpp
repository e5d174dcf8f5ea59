// Between tiles whose rows and columns are in different orders.
#pragma once

#include <memory>
#include <vector>

#include "codelets/cpu/segments.hpp"

namespace tegula::detail {

/// Where some rows and columns cross, to = transform(from), within the transform's part of the whole matrix. The rest
/// is left alone. It has no body for a GPU, where each block would be a launch.
template <Scalar T>
struct CopySegments {
  static constexpr auto name = "copy_segments";
  std::shared_ptr<const Segments> rows;
  std::shared_ptr<const Segments> cols;
  Transform transform{};
  bool real_diagonal = false;

  void cpu(In<T> from, InOut<T> to) const { cpu::copy_segments<T>(*rows, *cols, transform, real_diagonal, from, to); }
};

}  // namespace tegula::detail
