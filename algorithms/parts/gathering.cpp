#include "algorithms/parts/gathering.hpp"

#include "codelets/entrywise/host.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
void Gathering<T>::add(const Window<T>& window) {
  const Index first = std::exchange(count_, count_ + (window.rows * window.cols));
  if (!graph_->concerns(window.owner())) return;
  const std::shared_ptr<Piece> piece(pieces_, &pieces_->emplace_back(Piece{first, {}}));
  const auto keep = [piece](Block<const T> x) {
    piece->entries.reserve(static_cast<std::size_t>(x.rows * x.cols));
    for (Index j = 0; j < x.cols; ++j) piece->entries.insert(piece->entries.end(), &x(0, j), &x(0, j) + x.rows);
  };
  graph_->submit(1, Visit<T>{keep}, window);
}

// Each entry is nonzero on one rank only, so a sum of integers carries every bit.
template <Scalar T>
std::vector<T> Gathering<T>::get() const {
  std::vector<T> all(static_cast<std::size_t>(count_ + (count_ % 2)));
  graph_->wait();
  for (const auto& [first, entries] : *pieces_) std::ranges::copy(entries, all.begin() + first);
  graph_->ranks().sum({reinterpret_cast<Index*>(all.data()), all.size() * sizeof(T) / sizeof(Index)});
  all.resize(static_cast<std::size_t>(count_));
  for (std::size_t k = 0; k < all.size() && graph_->is_dry_run(); ++k)
    all[k] = 1 + (static_cast<Real<T>>(k) / static_cast<Real<T>>(count_));
  return all;
}

#define INSTANTIATE(T) template class Gathering<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
