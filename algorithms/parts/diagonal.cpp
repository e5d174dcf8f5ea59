#include "algorithms/parts/diagonal.hpp"

#include "algorithms/parts/all_gather.hpp"
#include "codelets/entrywise/copy_diagonal.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
Future<std::vector<T>> diagonal(Graph& graph, const Windows<T>& squares) {
  AllGather<T> entries(graph);
  for (const Window<T>& square : squares) {
    const auto row = workspace<T>(1, square.cols, square.owner());
    graph.submit(CopyDiagonal<T>{}, square, row);
    entries.add(row);
  }
  return entries.result();
}

template <Scalar T>
Future<std::vector<T>> diagonal(Graph& graph, const Tiled<T>& a) {
  Windows<T> squares;
  for (const Range k : diagonal_ranges(a)) squares.push_back(a(k, k));
  return diagonal(graph, squares);
}

#define INSTANTIATE(T)                                                    \
  template Future<std::vector<T>> diagonal<T>(Graph&, const Windows<T>&); \
  template Future<std::vector<T>> diagonal<T>(Graph&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
