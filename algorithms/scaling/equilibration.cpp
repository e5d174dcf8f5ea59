#include "algorithms/scaling/equilibration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/parts/tuning.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

constexpr int most_halvings = 16;

Exponents halved(const Norms& sizes) {
  Exponents exponents = normalising(sizes);
  for (int& exponent : exponents) exponent /= 2;
  return slice(exponents, {0, std::ssize(exponents)});
}

}  // namespace

int spread(const Exponents& exponents) {
  const auto [least, most] = std::ranges::minmax_element(exponents);
  return exponents.empty() ? 0 : *most - *least;
}

Exponents halfway(const Exponents& from, const Exponents& to) {
  Exponents step = to + -from;
  for (int& exponent : step) exponent /= 2;
  return from + step;
}

template <Scalar T>
bool has_tiny_rows(const Norms& row_sizes) {
  if (row_sizes.empty()) return false;
  const double least = std::sqrt(std::numeric_limits<Real<T>>::epsilon()) * std::ranges::max(row_sizes);
  return std::ranges::any_of(row_sizes, [least](double size) { return size > 0 && size < least; });
}

template <Scalar T>
bool is_even(const Norms& sizes) {
  return are_alike(normalising(sizes)) && safe_scaling<T>(sizes).empty();
}

// Rows and columns are divided by the square roots of their sizes, again and again, which halves the exponents each
// time (Ruiz, 2001). Scaling one side first would put the whole of a huge entry into its row, and so hide the other
// entries.
template <Scalar T>
Equilibration equilibrate(Graph& graph, const Tiled<T>& a, const Norms& row_sizes, const Norms& column_sizes) {
  Equilibration result{{}, {}, column_sizes};
  Exponents rows = halved(row_sizes);
  Exponents cols = halved(column_sizes);
  for (int pass = 0; pass < most_halvings && !(rows.empty() && cols.empty()); ++pass) {
    scale(graph, a, rows, cols);
    const Future<Norms> of_rows = norms(graph, a, NormKind::largest_part, Axis::rows);
    result = {result.rows + rows, result.cols + cols, largest_parts(graph, a, Axis::columns)};
    rows = halved(of_rows.get());
    cols = halved(result.sizes);
  }
  return result;
}

// A row's size lies between that of its first entries and that of the whole matrix, which mostly settles it.
template <Scalar Low, Scalar T>
std::optional<Norms> rows_unless_even(Graph& graph, const Tiled<T>& a, const Norms& column_sizes) {
  const bool even_columns = is_even<Low>(column_sizes);
  if (even_columns && a.rows() > 0 && a.cols() > 2 * tuning::sampled_columns) {
    Norms bounds = largest_parts(graph, a.col_range(0, tuning::sampled_columns), Axis::rows);
    bounds.push_back(std::ranges::max(column_sizes));
    if (std::ranges::min(bounds) > 0 && is_even<Low>(bounds)) return std::nullopt;
  }
  Norms sizes = largest_parts(graph, a, Axis::rows);
  if (even_columns && is_even<Low>(sizes)) return std::nullopt;
  return sizes;
}

template <Scalar T>
Equilibration equilibrate_unless_even(Graph& graph, const Tiled<T>& a, const Norms& column_sizes) {
  const std::optional<Norms> row_sizes = rows_unless_even<T>(graph, a, column_sizes);
  return row_sizes ? equilibrate(graph, a, *row_sizes, column_sizes) : Equilibration{{}, {}, column_sizes};
}

template <Scalar T>
Equilibration equilibrate_hermitian(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal, Part part) {
  Norms sizes;
  for (const T x : diagonal) sizes.push_back(std::max<double>(std::real(x), 0));
  if (is_even<Single<T>>(sizes)) return {{}, {}, sizes};
  for (double& size : sizes) size = std::sqrt(size);
  const Exponents exponents = normalising(sizes);
  scale(graph, a, exponents, exponents, part);
  return {exponents, exponents, Norms(sizes.size(), 1)};
}

template <Scalar T>
Equilibration equilibrate_triangle(Graph& graph, const Tiled<T>& a) {
  const Part lower = triangle(Uplo::lower);
  Exponents total;
  for (int pass = 0;; ++pass) {
    const Future<Norms> of_rows = norms(graph, a, NormKind::largest_part, Axis::rows, lower);
    Norms sizes = largest_parts(graph, a, Axis::columns, lower);
    std::ranges::transform(sizes, of_rows.get(), sizes.begin(), std::ranges::max);
    const Exponents step = halved(sizes);
    if (step.empty() || pass == most_halvings || (pass == 0 && is_even<Single<T>>(sizes))) return {total, total, sizes};
    scale(graph, a, step, step, lower);
    total = total + step;
  }
}

template <Scalar T>
Equilibration equilibrate_columns(Graph& graph, const Tiled<T>& a, const Norms& column_sizes, Part part) {
  if (is_even<T>(column_sizes)) return {{}, {}, column_sizes};
  Equilibration result{{}, normalising(column_sizes), Norms(column_sizes.size(), 1)};
  scale(graph, a, {}, result.cols, part);
  return result;
}

#define INSTANTIATE(T)                                                                                   \
  template std::optional<Norms> rows_unless_even<Single<T>>(Graph&, const Tiled<T>&, const Norms&);      \
  template bool has_tiny_rows<T>(const Norms&);                                                          \
  template bool is_even<T>(const Norms&);                                                                \
  template Equilibration equilibrate<T>(Graph&, const Tiled<T>&, const Norms&, const Norms&);            \
  template Equilibration equilibrate_unless_even<T>(Graph&, const Tiled<T>&, const Norms&);              \
  template Equilibration equilibrate_hermitian<T>(Graph&, const Tiled<T>&, const std::vector<T>&, Part); \
  template Equilibration equilibrate_triangle<T>(Graph&, const Tiled<T>&);                               \
  template Equilibration equilibrate_columns<T>(Graph&, const Tiled<T>&, const Norms&, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
