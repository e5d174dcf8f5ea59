#include "algorithms/parts/broadcast.hpp"

#include "algorithms/parts/reduction_tree.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/entrywise/copy.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
Broadcast<T>::Broadcast(Queue queue, const Window<T>& window, const std::vector<int>& ranks)
    : copies_{{window.owner(), window}} {
  const auto copy_on = [&](int rank) {
    if (!copies_.contains(rank)) copies_.emplace(rank, workspace<T>(window.rows, window.cols, rank));
    return copies_.at(rank);
  };
  const std::vector<int> tree = starting_with(window.owner(), ranks);
  for (std::size_t k = 1; k < tree.size(); ++k) {
    const int parent = tree[(k - 1) / tuning::fan_out];
    if (queue.graph().involves(parent, tree[k])) queue.submit(Copy<T>{}, copy_on(parent), copy_on(tree[k]));
  }
  queue.graph().drop_copies(*window.tile);
}

#define INSTANTIATE(T) template class Broadcast<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
