// Which blocks of a loop nest concern this rank, so that it need not look at the others.
#pragma once

#include <array>
#include <cstdint>

#include "tiles/tiled.hpp"

namespace tegula::detail {

/// A range, and its place in a list of them.
struct Cut : Range {
  std::size_t number;
};

// An operand of the loops says by `holds_rows(i)` and `holds_cols(j)` whether this rank has what the task of block
// (i, j) takes from it: it has if both are true. A `Tiled` is one, and so are these.

/// A matrix whose block (j, i) is taken if it is `turned`.
template <class T>
struct Oriented {
  const Tiled<T>& a;
  bool turned;

  [[nodiscard]] bool holds_rows(Range i) const { return turned ? a.holds_cols(i) : a.holds_rows(i); }
  [[nodiscard]] bool holds_cols(Range j) const { return turned ? a.holds_rows(j) : a.holds_cols(j); }
};

/// A piece for each row, or for each column, on the rank `owner(cut)`.
template <bool rows, class Owner>
struct Pieces {
  const Graph& graph;
  Owner owner;

  [[nodiscard]] bool holds_rows(const Cut& i) const { return !rows || graph.concerns(owner(i)); }
  [[nodiscard]] bool holds_cols(const Cut& j) const { return rows || graph.concerns(owner(j)); }
};

template <class Owner>
Pieces<true, Owner> row_pieces(const Graph& graph, Owner owner) {
  return {graph, owner};
}

template <class Owner>
Pieces<false, Owner> column_pieces(const Graph& graph, Owner owner) {
  return {graph, owner};
}

/// The `owner` of pieces that are a list.
template <class T>
auto owner_in(const Windows<T>& list) {
  return [&list](const Cut& cut) { return list[cut.number].owner(); };
}

class Concern {
 public:
  template <class... Operands>
    requires(sizeof...(Operands) <= 3)
  Concern(const Graph& graph, const Ranges& rows, const Ranges& cols, const Operands&... operands) {
    const auto bits = [](auto... held) {
      unsigned set = 0;
      ((set = (2 * set) + (held ? 1 : 0)), ...);
      return set;
    };
    if (graph.context()->stands_for_all()) {
      keep_all(rows, cols);
      return;
    }
    sift(
        rows, cols, [&](const Cut& i) { return bits(operands.holds_rows(i)...); },
        [&](const Cut& j) { return bits(operands.holds_cols(j)...); });
  }

  /// The columns with any block that concerns this rank, and those blocks, in order.
  [[nodiscard]] const std::vector<Cut>& cols() const { return cols_; }
  [[nodiscard]] const std::vector<Cut>& rows(const Cut& j) const {
    return rows_.at(held_.empty() ? 0 : held_[j.number]);
  }

 private:
  /// Has a bit for each operand that this rank holds there.
  using Held = std::function<unsigned(const Cut&)>;

  void keep_all(const Ranges& rows, const Ranges& cols);
  void sift(const Ranges& rows, const Ranges& cols, const Held& in_rows, const Held& in_cols);

  std::vector<Cut> cols_;
  std::vector<std::uint8_t> held_;        ///< For each column.
  std::array<std::vector<Cut>, 8> rows_;  ///< By what is held in the column.
};

/// The tiles of a matrix that this rank owns, for tasks that only read them.
template <class T>
Concern own_tiles(const Graph& graph, const Tiled<T>& a) {
  return {graph, a.row_ranges(), a.col_ranges(), a};
}

/// The same for tasks that write them. All ranks must call it.
template <class T>
Concern tiles_to_write(const Graph& graph, const Tiled<T>& a) {
  a.drop_copies(graph);
  return own_tiles(graph, a);
}

}  // namespace tegula::detail
