#include "algorithms/parts/diagonal.hpp"

#include "algorithms/parts/gathering.hpp"
#include "codelets/entrywise/copy_diagonal.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

template <Scalar T>
std::vector<T> diagonal(Graph& graph, const Windows<T>& squares) {
  Gathering<T> entries(graph);
  for (const Window<T>& square : squares) {
    const auto row = workspace<T>(1, square.cols, square.owner());
    graph.submit(0, CopyDiagonal<T>{}, square, row);
    entries.add(row);
  }
  return entries.get();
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
