#include "algorithms/parts/finite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "codelets/entrywise/host.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// The position of the first infinite size, or -1.
Index first_infinite(const Norms& sizes) {
  const auto found = std::ranges::find_if(sizes, [](double x) { return std::isinf(x); });
  return found == sizes.end() ? -1 : found - sizes.begin();
}

}  // namespace

template <Scalar T>
Norms check_input(Call& call, const Tiled<T>& a, Label label, Part part) {
  Graph& graph = call.graph();
  Norms sizes = largest_parts(graph, a, Axis::columns, part);
  Index col = first_infinite(sizes);
  if (col < 0) return sizes;

  const Tiled<T> column = a.block({0, a.rows()}, {col, col + 1});
  Index row = first_infinite(largest_parts(graph, column, Axis::rows, part.from(0, col)));
  std::array<Index, 1> is_nan{0};
  const auto look = [&](Block<const T> x) {
    is_nan[0] = std::isnan(std::real(*x.data)) || std::isnan(std::imag(*x.data));
  };
  graph.submit(Visit<T>{look}, column({row, row + 1}, {0, 1}));
  graph.wait();
  graph.ranks().max(is_nan);
  col += label.first_column;
  if (label.transposed) std::swap(row, col);
  call.refuse(fmt::format("{} has {} at row {}, column {} (counting from 0)", label.name,
                          is_nan[0] != 0 ? "a NaN" : "an infinity", row, col));
}

template <Scalar T>
Norms check_result(Call& call, const Tiled<T>& a, std::string_view what, Part part) {
  Norms sizes = largest_parts(call.graph(), a, Axis::columns, part);
  if (first_infinite(sizes) < 0) return sizes;
  throw NumericalError(fmt::format("{}: {} overflows the range of {}", call.routine(), what, name(type_of<T>)));
}

template <Scalar T>
void check_values(const Call& call, const std::vector<Real<T>>& values) {
  if (std::ranges::all_of(values, is_finite<Real<T>>)) return;
  throw NumericalError(fmt::format("{}: a value overflows the range of {}", call.routine(), name(type_of<T>)));
}

#define INSTANTIATE(T)                                                            \
  template Norms check_input<T>(Call&, const Tiled<T>&, Label, Part);             \
  template Norms check_result<T>(Call&, const Tiled<T>&, std::string_view, Part); \
  template void check_values<T>(const Call&, const std::vector<Real<T>>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
