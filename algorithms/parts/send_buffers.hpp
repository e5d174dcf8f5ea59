// A redistribution goes in steps, in each of which a rank sends another all its short blocks as one message.
#pragma once

#include <map>

#include "algorithms/parts/tuning.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {

using Blocks = std::vector<std::pair<Cut, Cut>>;

/// Calls `submit(blocks)` for each step of a loop over the blocks of A. A step is a few whole columns of tiles, or a
/// part of one, whatever this rank has of it. The other side of the copy has the `other` grid.
template <class T>
void in_steps(const TileRange& range, const Tiled<T>& a, Grid other, const auto& submit) {
  const Distribution& d = a.distribution();
  const Index entries =
      tuning::redistributed_bytes / Index{sizeof(T)} * std::min(d.grid.rows * d.grid.cols, other.rows * other.cols);
  const Index height = std::max<Index>(entries / std::clamp<Index>(a.cols(), 1, d.tile.cols), 1);
  const auto step_of = [&](const std::pair<Cut, Cut>& block) {
    const auto& [i, j] = block;
    return height < a.rows() ? std::pair(j.begin, i.begin / height)
                             : std::pair(j.begin / (entries / a.rows()), Index{0});
  };
  Blocks step;
  for (const auto block : range) {
    if (!step.empty() && step_of(block) != step_of(step.front())) submit(std::exchange(step, {}));
    step.push_back(block);
  }
  submit(step);
}

/// Those of one step. What goes from one rank to another is some rows of some columns, so a buffer is a matrix too.
template <class T>
class SendBuffers {
 public:
  struct Block {
    int from;
    int to;
    Range rows;
    Range cols;
  };

  /// For all blocks, before any is packed.
  void reserve(const Block& block) {
    if (!is_short_message(block)) return;
    Buffer& buffer = buffers_[{block.from, block.to}];
    ++buffer.blocks;
    if (buffer.row_of.try_emplace(block.rows.begin, buffer.shape.rows).second) buffer.shape.rows += block.rows.size();
    if (buffer.col_of.try_emplace(block.cols.begin, buffer.shape.cols).second) buffer.shape.cols += block.cols.size();
  }

  /// Its place on the rank that sends it; nothing if it stays there, or goes alone. A task on the other rank that reads
  /// one gets the whole buffer, so all must have been written by then.
  [[nodiscard]] std::optional<Window<T>> place(const Block& block) {
    if (!is_short_message(block)) return std::nullopt;
    Buffer& buffer = buffers_.at({block.from, block.to});
    if (buffer.blocks == 1) return std::nullopt;
    if (!buffer.all.tile) buffer.all = workspace<T>(buffer.shape.rows, buffer.shape.cols, block.from);
    buffer.all.tile->is_send_buffer() = true;
    return buffer.all.block(buffer.row_of.at(block.rows.begin), buffer.col_of.at(block.cols.begin), block.rows.size(),
                            block.cols.size());
  }

 private:
  struct Buffer {
    Index blocks = 0;
    Shape shape;
    std::map<Index, Index> row_of;  ///< By the first of a block.
    std::map<Index, Index> col_of;
    Window<T> all;
  };

  static bool is_short_message(const Block& block) {
    return block.from != block.to && block.rows.size() * block.cols.size() * Index{sizeof(T)} < tuning::unpacked_bytes;
  }

  std::map<std::pair<int, int>, Buffer> buffers_;
};

}  // namespace tegula::detail
