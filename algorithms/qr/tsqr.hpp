// QR of a stack of blocks by a reduction tree (Demmel, Grigori, Hoemmen and Langou, 2012).
//
// Each block is factored where it lies. A merge stacks the triangles of its children and factors the stack, so every
// node is the same task. Q is the product of the nodes' factors, each acting on the top rows of its children.
#pragma once

#include "algorithms/parts/reduction_tree.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

template <Scalar T>
class Tsqr {
 public:
  /// Factors in place. The first block needs as many rows as R has: they are the rows that Q^H takes A to.
  Tsqr(Queue queue, const Windows<T>& blocks);

  /// C = op(Q) C, for blocks of the same heights on the same ranks.
  void apply(Queue queue, Op op, const Windows<T>& c) const;

  /// R, in the upper triangle.
  [[nodiscard]] Window<T> r() const { return top(nodes_.back().v, nodes_.back()); }

  /// Collective, for a tree of one leaf, which is in LAPACK's packed form. Waits.
  [[nodiscard]] std::vector<T> tau_of_only_leaf(Graph& graph) const;

 private:
  struct Node {
    Window<T> v;
    Window<T> tau;
    Index leaf_rows;
  };

  /// The rows of a node's block that go up to its parent.
  static Window<T> top(const Window<T>& block, const Node& node) { return block.row_range(0, node.tau.rows); }

  /// A block for the tops of the children, and each child's place in it.
  [[nodiscard]] std::pair<Window<T>, Windows<T>> stack(const std::vector<std::size_t>& children, Index cols,
                                                       int owner) const;

  Merges merges_;
  std::vector<Node> nodes_;
};

}  // namespace tegula::detail
