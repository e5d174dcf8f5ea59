#include "algorithms/basic/diagonal.hpp"

#include <memory>

#include "algorithms/basic/panels.hpp"
#include "codelets/copy_diagonal.hpp"
#include "codelets/host.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
std::vector<T> diagonal(Graph& graph, const Windows<T>& squares) {
  using Wide = std::complex<double>;  // Each entry is nonzero on one rank only, so their sum is exact.
  Index count = 0;
  for (const Window<T>& square : squares) count += square.cols;
  const auto wide = std::make_shared<std::vector<Wide>>(static_cast<std::size_t>(count));
  for (Index first = 0; const Window<T>& square : squares) {
    const auto row = workspace<T>(1, square.cols, square.owner());
    graph.submit(0, CopyDiagonal<T>{}, square, row);
    graph.submit(1, Visit<T>{[=](Block<const T> x) { std::copy_n(x.data, x.cols, wide->begin() + first); }}, row);
    first += square.cols;
  }
  graph.wait();
  graph.ranks().combine(Reduction::sum, {reinterpret_cast<double*>(wide->data()), 2 * wide->size()});
  std::vector<T> entries;
  for (const Wide x : *wide) entries.push_back(from_parts<T>(Real<T>(x.real()), Real<T>(x.imag())));
  return entries;
}

template <Scalar T>
std::vector<T> diagonal(Graph& graph, const Tiled<T>& a) {
  Windows<T> squares;
  for (const Range k : diagonal_ranges(a)) squares.push_back(a(k, k));
  return diagonal(graph, squares);
}

#define INSTANTIATE(T)                                            \
  template std::vector<T> diagonal<T>(Graph&, const Windows<T>&); \
  template std::vector<T> diagonal<T>(Graph&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
