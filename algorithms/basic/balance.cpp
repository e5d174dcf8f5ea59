#include "algorithms/basic/balance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/basic/range.hpp"
#include "algorithms/basic/tuning.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

double mean(const Exponents& exponents) {
  return std::accumulate(exponents.begin(), exponents.end(), 0.0) /
         std::max(1.0, static_cast<double>(exponents.size()));
}

}  // namespace

int spread(const Exponents& exponents) {
  const auto [least, most] = std::ranges::minmax_element(exponents);
  return exponents.empty() ? 0 : *most - *least;
}

template <Scalar T>
bool is_even(const Sizes& sizes) {
  return are_alike(normalising(sizes)) && taming<T>(sizes).empty();
}

// Scaling rows when the columns are at fault, or the reverse, can make a sound matrix singular to working precision. So
// the side goes first whose sizes have the smaller geometric mean: their product bounds the determinant, and the side
// that explains the scaling leaves the least of the bound unused.
template <Scalar T>
Balance equilibrate(Graph& graph, const Tiled<T>& a, const Sizes& row_sizes, const Sizes& column_sizes) {
  const auto sizes = [&](Lines lines) { return largest_parts(graph, a, lines); };
  Balance result{normalising(row_sizes), normalising(column_sizes), Sizes(column_sizes.size(), 1)};
  if (mean(result.cols) > mean(result.rows)) {
    scale(graph, a, {}, result.cols);
    result.rows = normalising(sizes(Lines::rows));
    scale(graph, a, result.rows, {});
  } else {
    scale(graph, a, result.rows, {});
    result.cols = normalising(sizes(Lines::columns));
    scale(graph, a, {}, result.cols);
  }
  return result;
}

// A row's size lies between that of its first entries and that of the whole matrix, which mostly settles it.
template <Scalar Low, Scalar T>
std::optional<Sizes> rows_unless_even(Graph& graph, const Tiled<T>& a, const Sizes& column_sizes) {
  const bool even_columns = is_even<Low>(column_sizes);
  if (even_columns && a.cols() > 2 * tuning::sampled_columns) {
    Sizes bounds = largest_parts(graph, a.col_range(0, tuning::sampled_columns), Lines::rows);
    bounds.push_back(std::ranges::max(column_sizes));
    if (std::ranges::min(bounds) > 0 && is_even<Low>(bounds)) return std::nullopt;
  }
  Sizes sizes = largest_parts(graph, a, Lines::rows);
  if (even_columns && is_even<Low>(sizes)) return std::nullopt;
  return sizes;
}

template <Scalar T>
Balance balance(Graph& graph, const Tiled<T>& a, const Sizes& column_sizes) {
  const std::optional<Sizes> row_sizes = rows_unless_even<T>(graph, a, column_sizes);
  return row_sizes ? equilibrate(graph, a, *row_sizes, column_sizes) : Balance{{}, {}, column_sizes};
}

template <Scalar T>
Balance balance_hermitian(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal, Part part) {
  Sizes sizes;
  for (const T x : diagonal) sizes.push_back(std::max<double>(std::real(x), 0));
  if (is_even<Single<T>>(sizes)) return {{}, {}, sizes};
  for (double& size : sizes) size = std::sqrt(size);
  const Exponents exponents = normalising(sizes);
  scale(graph, a, exponents, exponents, part);
  return {exponents, exponents, Sizes(sizes.size(), 1)};
}

template <Scalar T>
Balance balance_columns(Graph& graph, const Tiled<T>& a, const Sizes& column_sizes, Part part) {
  if (is_even<T>(column_sizes)) return {{}, {}, column_sizes};
  Balance result{{}, normalising(column_sizes), Sizes(column_sizes.size(), 1)};
  scale(graph, a, {}, result.cols, part);
  return result;
}

#define INSTANTIATE(T)                                                                         \
  template bool is_even<T>(const Sizes&);                                                      \
  template Balance equilibrate<T>(Graph&, const Tiled<T>&, const Sizes&, const Sizes&);        \
  template Balance balance<T>(Graph&, const Tiled<T>&, const Sizes&);                          \
  template Balance balance_hermitian<T>(Graph&, const Tiled<T>&, const std::vector<T>&, Part); \
  template Balance balance_columns<T>(Graph&, const Tiled<T>&, const Sizes&, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

template std::optional<Sizes> rows_unless_even<float>(Graph&, const Tiled<double>&, const Sizes&);
template std::optional<Sizes> rows_unless_even<std::complex<float>>(Graph&, const Tiled<std::complex<double>>&,
                                                                    const Sizes&);

}  // namespace tegula::detail
