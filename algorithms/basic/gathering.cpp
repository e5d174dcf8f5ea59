#include "algorithms/basic/gathering.hpp"

#include "codelets/host.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
void Gathering<T>::add(const Window<T>& window) {
  const std::shared_ptr<Piece> piece(pieces_, &pieces_->emplace_back(Piece{count_, {}}));
  count_ += window.rows * window.cols;
  const auto keep = [piece](Block<const T> x) {
    for (Index j = 0; j < x.cols; ++j) piece->entries.insert(piece->entries.end(), &x(0, j), &x(0, j) + x.rows);
  };
  graph_->submit(1, Visit<T>{keep}, window);
}

// Each entry is nonzero on one rank only, so their sum is exact.
template <Scalar T>
std::vector<T> Gathering<T>::get() const {
  using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  std::vector<Wide> all(static_cast<std::size_t>(count_));
  graph_->wait();
  for (const auto& [first, entries] : *pieces_) std::ranges::copy(entries, all.begin() + first);
  graph_->ranks().combine(Reduction::sum,
                          {reinterpret_cast<double*>(all.data()), (is_complex<T> ? 2 : 1) * all.size()});
  return {all.begin(), all.end()};
}

#define INSTANTIATE(T) template class Gathering<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
