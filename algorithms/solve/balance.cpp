#include "algorithms/solve/balance.hpp"

#include <algorithm>
#include <numeric>

#include "algorithms/basic/range.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Rows whose sizes differ by a few bits cost no more than those bits.
bool even(const Exponents& exponents) {
  const auto [least, most] = std::ranges::minmax_element(exponents);
  return exponents.empty() || *most - *least <= 3;
}

Index total(const Exponents& exponents) { return std::accumulate(exponents.begin(), exponents.end(), Index{0}); }

}  // namespace

// Scaling rows when the columns are at fault, or the reverse, can make a sound matrix singular to working precision. So
// the side goes first whose sizes have the smaller product: that product bounds the determinant, and the side that
// explains the scaling leaves the least of the bound unused.
template <Scalar T>
Balance balance(Graph& graph, const Tiled<T>& a, const Sizes& column_sizes) {
  const auto sizes = [&](Lines lines) { return Measurement(graph, a, Measure::largest_part, lines).get(); };
  Balance result{normalising(sizes(Lines::rows)), normalising(column_sizes)};

  if (even(result.rows) && even(result.cols)) {
    result = {{}, taming<T>(column_sizes)};
    scale(graph, a, {}, result.cols);
  } else if (total(result.cols) > total(result.rows)) {
    scale(graph, a, {}, result.cols);
    result.rows = normalising(sizes(Lines::rows));
    scale(graph, a, result.rows, {});
  } else {
    scale(graph, a, result.rows, {});
    result.cols = taming<T>(sizes(Lines::columns));
    scale(graph, a, {}, result.cols);
  }
  return result;
}

#define INSTANTIATE(T) template Balance balance<T>(Graph&, const Tiled<T>&, const Sizes&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
