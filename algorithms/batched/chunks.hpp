// A batch in a graph: a matrix with a column for each of its matrices, in tiles of whole columns. A task takes one.
#pragma once

#include <optional>

#include <tegula/batch.hpp>

#include "tiles/call.hpp"

namespace tegula::detail {

inline Index digest_of(const Stack* stack) {
  return stack == nullptr ? 0 : Digest().add(stack->rows, stack->cols, stack->layout).value();
}

inline const Region* region_of(const Stack* stack) { return stack == nullptr ? nullptr : &stack->entries; }

/// Refuses a batch unless it has so many matrices of this shape.
void expect_stack(const Call& call, std::string_view name, const Stack& stack, Index count, Shape shape);

class Chunks {
 public:
  /// They follow those of A if it has any, and the options leave them open.
  Chunks(Call& call, const Stack& a, std::size_t element, TileSize tile = {}, Grid grid = {});

  /// For matrices of so many entries.
  [[nodiscard]] Distribution distribution(Index entries) const;

  template <class T>
  [[nodiscard]] Tiled<T> allocate(Index entries) const {
    return detail::allocate<T>(call_->graph(), {entries, count_}, distribution(entries));
  }

  /// An operand as it lies, if its tiles hold whole matrices.
  template <class S>
  [[nodiscard]] std::optional<Tiled<S>> as_it_lies(const Region& a) const {
    if (is_transposed(a) || call_->mirrors(a).size() > 1) return std::nullopt;
    const Tiled<S> tiles = open<S>(a, distribution(a.rows).tile);
    return tiles.row_ranges().size() <= 1 ? std::optional(tiles) : std::nullopt;
  }

  /// Where the tiles of any of these end. The first has entries unless the batch is empty.
  template <class First, class... Others>
  static Ranges cuts(const First& first, const Others&... others) {
    Ranges all = first.col_ranges();
    ((all = others.empty() ? all : common_cuts(all, others.col_ranges())), ...);
    return all;
  }

 private:
  Call* call_;
  Index count_;
  Distribution distribution_;
};

template <class T>
Window<T> chunk_of(const Tiled<T>& a, Range matrices) {
  return a({0, a.rows()}, matrices);
}

}  // namespace tegula::detail
