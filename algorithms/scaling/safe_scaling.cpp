#include "algorithms/scaling/safe_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// A quarter of the exponent range, a little less in single precision: the Householder kernels rely on these bounds.
template <Scalar T>
constexpr int safe_exponent = std::same_as<Real<T>, float> ? 29 : 255;

Exponents exponents_beyond(const Norms& sizes, int limit) {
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

Exponents normalising(const Norms& sizes) { return exponents_beyond(sizes, 0); }

template <Scalar T>
Exponents safe_scaling(const Norms& sizes) {
  return exponents_beyond(sizes, safe_exponent<T>);
}

template <Scalar T>
int scale_into_range(Graph& graph, const Tiled<T>& a, const Norms& sizes, Part part) {
  const int exponent = safe_exponent_of<T>(sizes);
  if (exponent != 0) scale(graph, a, {}, Exponents(sizes.size(), exponent), part);
  return exponent;
}

template <Scalar T>
Exponents safe_scaling_in_order(const Norms& sizes) {
  if (safe_scaling<T>(sizes).empty()) return {};
  const int shift = safe_exponent<T> - std::ilogb(std::ranges::max(sizes));
  Exponents exponents;
  for (const double size : sizes)
    exponents.push_back(size > 0 ? std::max(shift, -safe_exponent<T> - std::ilogb(size)) : 0);
  return exponents;
}

// The scaled rows might be out of range, so a trial that is not finds the sizes of the columns.
template <Scalar T>
Exponents magnitudes(Graph& graph, const Tiled<T>& b, const Exponents& rows) {
  const auto count = static_cast<std::size_t>(b.cols());
  const Norms sizes = largest_parts(graph, b, Axis::columns);
  Exponents exponents = Exponents(count) + normalising(sizes);
  if (!rows.empty()) {
    exponents = exponents + Exponents(count, -(std::ranges::min(rows) + std::ranges::max(rows)) / 2);
    const Tiled<T> trial = clone(graph, b);
    scale(graph, trial, rows, exponents);
    exponents = exponents + normalising(largest_parts(graph, trial, Axis::columns));
  }
  for (std::size_t j = 0; j < sizes.size(); ++j) exponents[j] = sizes[j] == 0 ? no_magnitude : -exponents[j];
  return exponents;
}

template <Scalar T>
Exponents scale_equations(Graph& graph, const Tiled<T>& b, const Exponents& rows) {
  if (b.empty()) return {};
  Exponents undo = rows.empty() ? -safe_scaling<T>(largest_parts(graph, b, Axis::columns)) : magnitudes(graph, b, rows);
  std::ranges::replace(undo, no_magnitude, 0);
  scale(graph, b, rows, -undo);
  return undo;
}

#define INSTANTIATE(T)                                                              \
  template int scale_into_range<T>(Graph&, const Tiled<T>&, const Norms&, Part);    \
  template Exponents safe_scaling_in_order<T>(const Norms&);                        \
  template Exponents scale_equations<T>(Graph&, const Tiled<T>&, const Exponents&); \
  template Exponents magnitudes<T>(Graph&, const Tiled<T>&, const Exponents&);      \
  template Exponents safe_scaling<T>(const Norms&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
