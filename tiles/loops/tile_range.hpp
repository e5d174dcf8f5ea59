// Loops over the blocks of matrices. Each rank gets only the blocks whose tasks involve it, and a loop that writes a
// matrix first drops the copies of its tiles, since a rank that caches one may not see it written.
#pragma once

#include <array>
#include <cstdint>
#include <iterator>

#include "tiles/op_view.hpp"

namespace tegula::detail {

/// A range, and its place in a list of them.
struct Cut : Range {
  std::size_t number;
};

std::vector<Cut> numbered(const Ranges& ranges);

// An operand of a loop says by `holds_rows(i)` and `holds_cols(j)` whether this rank has what the task of block (i, j)
// takes from it: it has if both are true. `Tiled` and `OpView` are operands, and so is what `by_row` and `by_column`
// return.

template <bool rows, class Owner>
struct BlockVector {
  const Graph& graph;
  Owner owner;

  [[nodiscard]] bool holds_rows(const Cut& i) const { return !rows || graph.involves(owner(i)); }
  [[nodiscard]] bool holds_cols(const Cut& j) const { return rows || graph.involves(owner(j)); }
};

/// The tasks of row i read a window on the rank `owner(i)`.
template <class Owner>
BlockVector<true, Owner> by_row(const Graph& graph, Owner owner) {
  return {graph, owner};
}

template <class Owner>
BlockVector<false, Owner> by_column(const Graph& graph, Owner owner) {
  return {graph, owner};
}

/// Yields (i, j), column by column.
class TileRange {
 public:
  template <class... Operands>
    requires(sizeof...(Operands) <= 3)
  TileRange(const Graph& graph, const Ranges& rows, const Ranges& cols, const Operands&... operands) {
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

  /// Each column then starts with (j, j), and goes on with what its rows have below that.
  [[nodiscard]] TileRange lower() && {
    lower_ = true;
    return std::move(*this);
  }

  /// For a loop nest: the columns that have any block, and the blocks of any column.
  [[nodiscard]] const std::vector<Cut>& cols() const { return cols_; }
  [[nodiscard]] const std::vector<Cut>& rows(const Cut& j) const {
    return rows_.at(held_.empty() ? 0 : held_[j.number]);
  }

  class Iterator {
   public:
    explicit Iterator(const TileRange& range) : range_(&range), cols_(range.cols_) { enter_column(); }
    std::pair<Cut, Cut> operator*() const;
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return cols_.empty(); }

   private:
    void enter_column();

    const TileRange* range_;
    std::span<const Cut> cols_;
    std::span<const Cut> rows_;
    bool on_diagonal_ = false;
  };
  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  /// Has a bit for each operand that this rank holds there.
  using Held = std::function<unsigned(const Cut&)>;

  void keep_all(const Ranges& rows, const Ranges& cols);
  void sift(const Ranges& rows, const Ranges& cols, const Held& in_rows, const Held& in_cols);

  std::vector<Cut> cols_;
  std::vector<std::uint8_t> held_;        ///< For each column.
  std::array<std::vector<Cut>, 8> rows_;  ///< By what is held in the column.
  bool lower_ = false;
};

// All ranks must make the following ranges, whether they get any block or not.

/// For tasks that write nothing but workspace of their own rank.
TileRange blocks_to_read(const Graph& graph, const Ranges& rows, const Ranges& cols, const auto&... operands) {
  return {graph, rows, cols, operands...};
}

/// For tasks that write block (i, j) of `target`. The rows, and the columns, ascend.
template <class T>
TileRange blocks_to_write(const Graph& graph, const Ranges& rows, const Ranges& cols, const OpView<T>& target,
                          const auto&... inputs) {
  if (!rows.empty() && !cols.empty())
    target.stored({rows.front().begin, rows.back().end}, {cols.front().begin, cols.back().end}).drop_copies(graph);
  return {graph, rows, cols, target, inputs...};
}

template <class T>
TileRange tiles_to_read(const Graph& graph, const Tiled<T>& a) {
  return {graph, a.row_ranges(), a.col_ranges(), a};
}

template <class T>
TileRange tiles_to_write(const Graph& graph, const Tiled<T>& target, const auto&... inputs) {
  target.drop_copies(graph);
  return {graph, target.row_ranges(), target.col_ranges(), target, inputs...};
}

/// For tasks that write a whole column of tiles, each: those of the given columns of which this rank holds a part.
template <class T>
Ranges columns_to_write(const Graph& graph, const Tiled<T>& target, Ranges cols) {
  target.drop_copies(graph);
  std::erase_if(cols, [&](Range j) { return !target.holds_cols(j); });
  return cols;
}

/// For tasks k = 0, ..., count - 1 that write only workspace, and take their windows from the ranks `owners(k)...`.
std::vector<std::size_t> tasks_on(const Graph& graph, std::size_t count, const auto&... owners) {
  std::vector<std::size_t> own;
  for (std::size_t k = 0; k < count; ++k) {
    if (graph.involves(owners(k)...)) own.push_back(k);
  }
  return own;
}

/// Submits a codelet on each tile of matrices with one tiling. It may write any but the first.
template <class T>
void for_each_tile(Graph& graph, const auto& codelet, const Tiled<T>& first, const auto&... others) {
  (others.drop_copies(graph), ...);
  for (const auto [i, j] : tiles_to_read(graph, first)) graph.submit(codelet, first(i, j), others(i, j)...);
}

/// Columns k of op(A), which one step reads. The copies of their tiles go with this object, unless the tiles reach on.
template <class T>
class BlockColumn {
 public:
  BlockColumn(const Graph& graph, OpView<T> a, Range k) : graph_(&graph), a_(std::move(a)), k_(k) {}
  ~BlockColumn() {
    if (graph_->has_copies() && !a_.matrix.empty() && a_.ends_tile(k_.end))
      a_.stored({0, a_.rows()}, k_).drop_copies(*graph_);
  }
  BlockColumn(const BlockColumn&) = delete;
  BlockColumn& operator=(const BlockColumn&) = delete;
  BlockColumn(BlockColumn&&) = delete;
  BlockColumn& operator=(BlockColumn&&) = delete;

  [[nodiscard]] Window<T> operator()(Range i) const { return a_(i, k_); }
  [[nodiscard]] auto owners() const {
    return [this](Range i) { return a_.owner(i, k_); };
  }

 private:
  const Graph* graph_;
  OpView<T> a_;
  Range k_;
};

}  // namespace tegula::detail
