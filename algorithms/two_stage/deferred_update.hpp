// The updates A -= X Y^H of the last few steps of a reduction to a band, held back to be made as one deep product. As
// in `latrd`, whatever reads A meanwhile is corrected.
#pragma once

#include <optional>

#include "algorithms/parts/panel.hpp"
#include "algorithms/parts/stripes.hpp"

namespace tegula::detail {

/// Blocks and stripes are those of a trailing matrix, so they are placed by their distance from the end.
template <Scalar T>
class DeferredUpdate {
 public:
  /// For steps of up to `width` reflectors on each side. It holds nothing back unless the schedule says so.
  DeferredUpdate(const Graph& graph, Index width);

  /// Brings up to date a copy of op(B), where B is the given block of the trailing matrix `a`.
  void apply(Queue queue, const Tiled<T>& a, Range rows, Range cols, const Tiled<T>& copy, Op op = Op::none) const;

  /// Brings up to date the stripes of U op(A), given those of U.
  void correct(Queue queue, Op op, const Stripes& rows, const Windows<T>& u, const Stripes& cols,
               const Windows<T>& product) const;

  /// Takes the stripes of a step's X and Y. Returns the factors of the update that is now due, if any. Their left
  /// halves are those of the steps.
  std::optional<std::pair<Panel<T>, Panel<T>>> add(Queue queue, const Stripes& rows, const Windows<T>& x,
                                                   const Stripes& cols, const Windows<T>& y);
  /// The same for X = [V, W] and Y = [W, V], from the stripes of [V, W, V].
  std::optional<std::pair<Panel<T>, Panel<T>>> add_hermitian(Queue queue, const Stripes& stripes,
                                                             const Windows<T>& vwv);

 private:
  /// What is held back of X or Y, in the given ones of its last `count` rows.
  [[nodiscard]] Window<T> held(const Window<T>& factor, Index count, Range rows) const;
  void hold(Queue queue, const Stripes& stripes, const Windows<T>& step, const Window<T>& factor, Range grown) const;

  Index most_steps_;
  Index width_;
  Index steps_ = 0;
  Window<T> x_;
  Window<T> y_;
  Range columns_;  ///< They grow from the middle outwards.
};

}  // namespace tegula::detail
