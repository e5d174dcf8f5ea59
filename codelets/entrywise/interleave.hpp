// Between a tile, and the shares that the ranks of a finer block-cyclic matrix have of it.
#pragma once

#include <vector>

#include "codelets/entrywise/copy.hpp"

namespace tegula::detail {

/// Consecutive rows or columns of a tile. A share has some of them, one after another.
struct Run {
  Index first;
  Index count;
};
using Runs = std::vector<Run>;

/// Calls `visit(i, j, in_tile, in_share)` for each block of a share, where (i, j) is its corner in the tile.
template <class TileBlock, class ShareBlock, class Visitor>
void for_each_block(const Runs& rows, const Runs& cols, bool transposed, TileBlock tile, ShareBlock share,
                    const Visitor& visit) {
  for (Index col = 0; const auto& [j, n] : cols) {
    for (Index row = 0; const auto& [i, m] : rows) {
      visit(i, j, tile.block(i, j, m, n), transposed ? share.block(col, row, n, m) : share.block(row, col, m, n));
      row += m;
    }
    col += n;
  }
}

/// tile = transform(its shares), which come column by column.
template <Scalar T>
struct Interleave {
  static constexpr auto name = "interleave";
  std::vector<Runs> rows;
  std::vector<Runs> cols;
  Transform transform;

  void cpu(List<In<T>> shares, Out<T> tile) const { run(shares, tile, cpu::copy<T>); }
  void cuda(Gpu& gpu, List<In<T>> shares, Out<T> tile) const {
    run(shares, tile, [&](Transform how, Block<const T> from, Block<T> to) { cuda::copy<T>(gpu, how, from, to); });
  }

 private:
  template <class Copier>
  void run(List<In<T>> shares, Block<T> tile, const Copier& copy) const {
    const auto place = [&](Index i, Index j, Block<T> to, Block<const T> from) {
      copy({transform.transpose, transform.conjugate, transform.part.from(i, j)}, from, to);
    };
    for (auto share = shares.begin(); const Runs& j : cols) {
      for (const Runs& i : rows) for_each_block(i, j, transform.transpose, tile, *share++, place);
    }
  }
};

/// share = transform(its part of the tile).
template <Scalar T>
struct PickShare {
  static constexpr auto name = "pick_share";
  Runs rows;
  Runs cols;
  Transform transform;

  void cpu(In<T> tile, Out<T> share) const {
    for_each_block(rows, cols, transform.transpose, tile, share,
                   [&](Index, Index, Block<const T> from, Block<T> to) { cpu::copy<T>(transform, from, to); });
  }
  void cuda(Gpu& gpu, In<T> tile, Out<T> share) const {
    for_each_block(rows, cols, transform.transpose, tile, share,
                   [&](Index, Index, Block<const T> from, Block<T> to) { cuda::copy<T>(gpu, transform, from, to); });
  }
};

}  // namespace tegula::detail
