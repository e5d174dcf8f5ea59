#include "algorithms/basic/partial_sums.hpp"

#include "algorithms/basic/packed_panel.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
typename PartialSums<T>::Term PartialSums<T>::term(int rank, int chain) {
  const auto [entry, fresh] = terms_.try_emplace({rank, chain});
  if (fresh) entry->second = workspace<T>(shape_.rows, shape_.cols, rank);
  return {entry->second, fresh};
}

template <Scalar T>
Window<T> PartialSums<T>::total(Graph& graph, int priority) const {
  Windows<T> terms;
  for (const auto& [key, term] : terms_) terms.insert(term.owner() == owner_ ? terms.begin() : terms.end(), term);
  return sum(graph, priority, std::move(terms));
}

#define INSTANTIATE(T) template class PartialSums<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
