#pragma once

#include <memory>

#include <vector>

#include "codelets/cpu/permutation.hpp"
#include "codelets/cuda/permutation.hpp"

namespace tegula::detail {

struct Moves {
  std::vector<Index> sources;
  std::vector<Index> targets;
};

/// Copies some rows or columns, each to a place of its own. Entries outside the parts are neither read nor written.
template <Scalar T>
struct MoveLines {
  static constexpr auto name = "move_lines";
  Axis axis;
  std::shared_ptr<const Moves> moves;
  MovedParts parts{};

  void cpu(In<T> from, InOut<T> to) const { cpu::move_lines<T>(axis, moves->sources, moves->targets, from, to, parts); }
  void cuda(Gpu& gpu, In<T> from, InOut<T> to) const {
    cuda::move_lines<T>(gpu, axis, moves->sources, moves->targets, from, to, parts);
  }
};

/// Permutes the rows of a stack of blocks where they lie.
template <Scalar T>
struct PermuteRows {
  static constexpr auto name = "permute_rows";
  std::shared_ptr<const std::vector<Index>> sources;

  void cpu(List<InOut<T>> a) const { cpu::permute_rows<T>(*sources, a); }
};

}  // namespace tegula::detail
