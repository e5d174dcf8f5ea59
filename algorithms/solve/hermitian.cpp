#include "algorithms/solve/hermitian.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/asymmetry.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

// The first column goes alone, since most matrices fail there. A lone tile is cut, or both its halves would be
// compared.
template <Scalar T>
std::optional<Index> first_asymmetry(Graph& graph, const Tiled<T>& a, Norms sizes, double allowance, Op mirror) {
  constexpr Index cached_columns = 56;
  const Index n = a.rows();
  const double rounding = allowance * std::numeric_limits<Real<T>>::epsilon();
  for (double& size : sizes) size = std::sqrt(size);
  const Exponents exponents = normalising(sizes);

  for (const Range stage : {Range{0, 1}, Range{1, n}}) {
    std::vector<Future<Norms>> differences;
    const Ranges tiles = clipped(a.col_ranges(), stage);
    for (const Range j : a.is_in_one_tile() && n > 1 ? cut_panels(tiles, cached_columns) : tiles) {
      const Tiled<T> difference = asymmetry(graph, a, j, mirror);
      scale(graph, difference, slice(exponents, {j.begin, n}), slice(exponents, j));
      differences.push_back(norms(graph, difference, NormKind::sum, Axis::columns));
    }
    for (Index column = stage.begin; const Future<Norms>& measurement : differences) {
      for (const double size : measurement.get()) {
        if (size > rounding) return column;
        ++column;
      }
    }
  }
  return std::nullopt;
}

template <Scalar T>
std::optional<Index> first_asymmetry(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal,
                                     double allowance) {
  Norms sizes;
  for (const T x : diagonal) sizes.push_back(std::abs(std::real(x)));
  return first_asymmetry(graph, a, std::move(sizes), allowance, Op::adjoint);
}

template <Scalar T>
bool may_be_definite(Graph& graph, const Tiled<T>& a, const std::vector<T>& diagonal, double allowance) {
  return std::ranges::all_of(diagonal, [](T x) { return std::real(x) > 0; }) &&
         !first_asymmetry(graph, a, diagonal, allowance);
}

#define INSTANTIATE(T)                                                                                      \
  template std::optional<Index> first_asymmetry<T>(Graph&, const Tiled<T>&, const std::vector<T>&, double); \
  template std::optional<Index> first_asymmetry<T>(Graph&, const Tiled<T>&, Norms, double, Op);             \
  template bool may_be_definite<T>(Graph&, const Tiled<T>&, const std::vector<T>&, double);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
