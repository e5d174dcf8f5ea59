#pragma once

#include "codelets/cuda/entrywise.hpp"

namespace tegula::detail::cuda {

/// Moves the upper triangle of a square block to `upper`, and leaves a unit lower triangle behind.
template <Scalar T>
void split_triangles(Gpu& gpu, Block<T> packed, Block<T> upper) {
  const auto entries = static_cast<std::size_t>(packed.rows * packed.cols);
  const Block<T> both{static_cast<T*>(gpu.scratch(entries * sizeof(T))), packed.rows, packed.cols, packed.rows};
  copy<T>(gpu, {}, packed, both);
  copy<T>(gpu, {.part = {Part::Kind::upper}}, both, upper);
  copy<T>(gpu, {.part = {Part::Kind::strictly_lower}}, both, packed);
}

}  // namespace tegula::detail::cuda
