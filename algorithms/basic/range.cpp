#include "algorithms/basic/range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "codelets/host.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// A quarter of the exponent range, a little less in single precision: the Householder kernels rely on these bounds.
template <Scalar T>
constexpr int tame_exponent = std::same_as<Real<T>, float> ? 29 : 255;

/// The position of the first infinite size, or -1.
Index first_infinite(const Sizes& sizes) {
  const auto found = std::ranges::find_if(sizes, [](double x) { return std::isinf(x); });
  return found == sizes.end() ? -1 : found - sizes.begin();
}

Exponents exponents_beyond(const Sizes& sizes, int limit) {
  const double least = std::ldexp(1.0, -limit);
  const double most = std::ldexp(2.0, limit);
  if (std::ranges::all_of(sizes, [=](double size) { return size >= least && size < most; })) return {};
  Exponents exponents;
  exponents.reserve(sizes.size());
  for (const double size : sizes) {
    const int exponent = size > 0 && std::isfinite(size) ? std::ilogb(size) : 0;
    exponents.push_back(std::abs(exponent) > limit ? -exponent : 0);
  }
  return std::ranges::count(exponents, 0) == std::ssize(exponents) ? Exponents{} : exponents;
}

}  // namespace

template <Scalar T>
Sizes check_input(Call& call, const Tiled<T>& a, Label label, Part part) {
  Graph& graph = call.graph();
  Sizes sizes = Measurement(graph, a, Measure::largest_part, Lines::columns, part).get();
  Index col = first_infinite(sizes);
  if (col < 0) return sizes;

  const Tiled<T> column = a.block({0, a.rows()}, {col, col + 1});
  Index row = first_infinite(Measurement(graph, column, Measure::largest_part, Lines::rows, part.from(0, col)).get());
  std::array<Index, 1> is_nan{0};
  const auto look = [&](Block<const T> x) {
    is_nan[0] = std::isnan(std::real(*x.data)) || std::isnan(std::imag(*x.data));
  };
  graph.submit(0, Visit<T>{look}, column({row, row + 1}, {0, 1}));
  graph.wait();
  graph.ranks().max(is_nan);
  if (label.transposed) std::swap(row, col);
  call.refuse(fmt::format("{} has {} at row {}, column {} (counting from 0)", label.name,
                          is_nan[0] != 0 ? "a NaN" : "an infinity", row, col));
}

template <Scalar T>
Sizes check_result(Call& call, const Tiled<T>& a, std::string_view what, Part part) {
  Sizes sizes = Measurement(call.graph(), a, Measure::largest_part, Lines::columns, part).get();
  if (first_infinite(sizes) < 0) return sizes;
  throw NumericalError(fmt::format("{}: {} overflows the range of {}", call.routine(), what, name(type_of<T>)));
}

template <Scalar T>
void check_values(const Call& call, const std::vector<Real<T>>& values) {
  if (std::ranges::all_of(values, is_finite<Real<T>>)) return;
  throw NumericalError(fmt::format("{}: a value overflows the range of {}", call.routine(), name(type_of<T>)));
}

Exponents normalising(const Sizes& sizes) { return exponents_beyond(sizes, 0); }

template <Scalar T>
Exponents taming(const Sizes& sizes) {
  return exponents_beyond(sizes, tame_exponent<T>);
}

template <Scalar T>
int tame(Graph& graph, const Tiled<T>& a, const Sizes& sizes, Part part) {
  const Exponents all = sizes.empty() ? Exponents{} : taming<T>({std::ranges::max(sizes)});
  if (all.empty()) return 0;
  scale(graph, a, {}, Exponents(sizes.size(), all.front()), part);
  return all.front();
}

template <Scalar T>
Exponents taming_in_order(const Sizes& sizes) {
  if (taming<T>(sizes).empty()) return {};
  const int shift = tame_exponent<T> - std::ilogb(std::ranges::max(sizes));
  Exponents exponents;
  for (const double size : sizes)
    exponents.push_back(size > 0 ? std::max(shift, -tame_exponent<T> - std::ilogb(size)) : 0);
  return exponents;
}

template <Scalar T>
Exponents scale_equations(Graph& graph, const Tiled<T>& b, const Exponents& rows) {
  const auto sizes = [&](const Tiled<T>& x) {
    return Measurement(graph, x, Measure::largest_part, Lines::columns).get();
  };
  if (b.empty()) return {};
  Exponents exponents;
  if (rows.empty()) {
    exponents = taming<T>(sizes(b));
  } else {
    // The scaled rows might be out of range themselves, so a trial that is not finds the sizes of the columns.
    const int centre = (std::ranges::min(rows) + std::ranges::max(rows)) / 2;
    exponents = Exponents(static_cast<std::size_t>(b.cols()), -centre) + normalising(sizes(b));
    const Tiled<T> trial = clone(graph, b);
    scale(graph, trial, rows, exponents);
    exponents = exponents + normalising(sizes(trial));
  }
  scale(graph, b, rows, exponents);
  return -exponents;
}

#define INSTANTIATE(T)                                                              \
  template Sizes check_input<T>(Call&, const Tiled<T>&, Label, Part);               \
  template void check_values<T>(const Call&, const std::vector<Real<T>>&);          \
  template int tame<T>(Graph&, const Tiled<T>&, const Sizes&, Part);                \
  template Sizes check_result<T>(Call&, const Tiled<T>&, std::string_view, Part);   \
  template Exponents taming_in_order<T>(const Sizes&);                              \
  template Exponents scale_equations<T>(Graph&, const Tiled<T>&, const Exponents&); \
  template Exponents taming<T>(const Sizes&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
