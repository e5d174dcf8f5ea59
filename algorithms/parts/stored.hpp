// An operand for work on single entries, which can be done in any order and so where they lie.
#pragma once

#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"

namespace tegula::detail {

template <Scalar T>
class Stored {
 public:
  /// Collective, before any task. It is a copy only if it has small blocks, or is to be written on several ranks, or is
  /// row-major and that is not `transposable`.
  Stored(Call& call, const Region& a, Access access, bool transposable = true);

  /// Those of the transpose, if it is `transposed`.
  [[nodiscard]] const Tiled<T>& tiles() const { return tiles_; }
  [[nodiscard]] bool transposed() const { return transposed_; }
  /// What an axis of the operand is among the tiles.
  [[nodiscard]] Axis axis(Axis of_operand) const {
    return (of_operand == Axis::rows) != transposed_ ? Axis::rows : Axis::columns;
  }

  /// Collective, before any task writes. Another operand of its shape, in the same tiles on the same ranks.
  [[nodiscard]] Tiled<T> beside(const Region& b) const;

  /// Collective. Waits. Refuses NaN and infinity in it, or in what lies beside it, and returns the largest part.
  double check(const Tiled<T>& tiles, std::string_view name, Part part = {}) const;  // NOLINT(*-nodiscard)

  /// Collective. Waits until the caller's matrix has what was written.
  void finish() const;

 private:
  Call* call_;
  const Region* region_;
  bool is_copy_;
  bool transposed_;
  Tiled<T> tiles_;
};

}  // namespace tegula::detail
