#include "algorithms/qr/tsqr.hpp"

#include <algorithm>

#include "algorithms/parts/all_gather.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/qr/leaves.hpp"

namespace tegula::detail {

template <Scalar T>
std::pair<Window<T>, Windows<T>> Tsqr<T>::stack(const std::vector<std::size_t>& children, Index cols, int owner) const {
  Index rows = 0;
  for (const std::size_t child : children) rows += nodes_[child].tau.rows;
  const Window<T> whole = workspace<T>(rows, cols, owner);
  Windows<T> places;
  for (Index row = 0; const std::size_t child : children) {
    places.push_back(whole.row_range(row, nodes_[child].tau.rows));
    row += places.back().rows;
  }
  return {whole, places};
}

template <Scalar T>
Tsqr<T>::Tsqr(Queue queue, const Windows<T>& blocks) : merges_(reduction_tree(owners_of(blocks), tuning::fan_in)) {
  const auto factor = [&](const Window<T>& block, Queue in) {
    const Index leaf_rows = tuning::leaf_rows(in.graph().schedule(), block.shape(), sizeof(T));
    const auto tau =
        workspace<T>(std::min(block.rows, block.cols), (block.rows + leaf_rows - 1) / leaf_rows, block.owner());
    in.submit(FactorLeaves<T>{leaf_rows}, block, tau);
    nodes_.push_back({block, tau, leaf_rows});
  };

  for (const Window<T>& block : blocks) factor(block, queue);
  for (const auto& children : merges_) {
    const auto [whole, places] = stack(children, blocks.front().cols, nodes_[children.front()].v.owner());
    for (std::size_t k = 0; k < children.size(); ++k) {
      const Node& child = nodes_[children[k]];
      copy(queue.continuation(), top(child.v, child), places[k], {.part = {Part::Kind::upper}});
    }
    factor(whole, queue.continuation());
  }
}

// The top rows of C travel up the tree and back. Q^H acts on the way up, and Q on the way down.
template <Scalar T>
void Tsqr<T>::apply(Queue queue, Op op, const Windows<T>& c) const {
  Windows<T> blocks = c;
  std::vector<Windows<T>> places;
  const auto act = [&](Op now, std::size_t node) {
    if (op == now)
      queue.submit(ApplyLeaves<T>{op, nodes_[node].leaf_rows}, nodes_[node].v, nodes_[node].tau, blocks[node]);
  };

  for (std::size_t leaf = 0; leaf < c.size(); ++leaf) act(Op::adjoint, leaf);
  for (const auto& children : merges_) {
    const auto [whole, parts] = stack(children, c.front().cols, blocks[children.front()].owner());
    for (std::size_t k = 0; k < children.size(); ++k)
      copy(queue.continuation(), top(blocks[children[k]], nodes_[children[k]]), parts[k]);
    blocks.push_back(whole);
    places.push_back(parts);
    act(Op::adjoint, blocks.size() - 1);
  }
  for (std::size_t m = merges_.size(); m-- > 0;) {
    act(Op::none, c.size() + m);
    const auto& children = merges_[m];
    for (std::size_t k = 0; k < children.size(); ++k)
      copy(queue.continuation(), places[m][k], top(blocks[children[k]], nodes_[children[k]]));
  }
  for (std::size_t leaf = 0; leaf < c.size(); ++leaf) act(Op::none, leaf);
}

template <Scalar T>
std::vector<T> Tsqr<T>::tau_of_only_leaf(Graph& graph) const {
  AllGather<T> tau(graph);
  tau.add(nodes_.front().tau);
  return tau.result().get();
}

#define INSTANTIATE(T) template class Tsqr<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
