#include "algorithms/parts/replicated.hpp"

#include "algorithms/parts/reduction_tree.hpp"
#include "codelets/entrywise/copy.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
Replicated<T>::Replicated(Queue queue, const Window<T>& window, const std::vector<int>& ranks)
    : copies_{{window.owner(), window}} {
  const auto copy_on = [&](int rank) {
    if (!copies_.contains(rank)) copies_.emplace(rank, workspace<T>(window.rows, window.cols, rank));
    return copies_.at(rank);
  };
  const BroadcastTree tree(window.owner(), starting_with(window.owner(), ranks), window.tile->bytes());
  for (std::size_t k = 1; k < tree.ranks().size(); ++k) {
    const int parent = tree.ranks()[tree.parent(k)];
    const int child = tree.ranks()[k];
    if (queue.graph().involves(parent, child)) queue.submit(Copy<T>{}, copy_on(parent), copy_on(child));
  }
  queue.graph().drop_copies(*window.tile);
}

#define INSTANTIATE(T) template class Replicated<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
