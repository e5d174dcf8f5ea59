#include "algorithms/solve/condition.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/basic/generators.hpp"
#include "algorithms/basic/products.hpp"
#include "algorithms/basic/range.hpp"

namespace tegula::detail {
namespace {

constexpr Part upper{Part::Kind::upper};

/// The norms of x, M^H x, M M^H x, ... for a random x. Their ratios rise towards the norm of M.
///
/// Nothing is normalised on the way, so all steps go into the graph at once. Four steps stay within the range of even
/// single precision unless M is far beyond any rank tolerance, and then the steps before the overflow tell enough.
class PowerIteration {
 public:
  template <Scalar T>
  PowerIteration(Graph& graph, Tiled<T> x, const auto& step) {
    generate(graph, x, uniform<T>(1));
    norms_.emplace_back(graph, x, Measure::euclidean, Lines::columns);
    for (const Op op : {Op::adjoint, Op::none, Op::adjoint, Op::none}) {
      x = step(op, x);
      norms_.emplace_back(graph, x, Measure::euclidean, Lines::columns);
    }
  }

  /// Collective. Infinite if the first step overflows.
  [[nodiscard]] double estimate() const {
    double before = norms_.front().get()[0];
    double best = 0;
    for (auto norm = norms_.begin() + 1; norm != norms_.end(); ++norm) {
      const double now = norm->get()[0];
      if (std::isinf(now)) return best < 1e4 ? now : best;  // Only steady growth is believed.
      best = std::max(best, now / before);
      before = now;
    }
    return best;
  }

 private:
  std::vector<Measurement> norms_;
};

}  // namespace

Sizes scales_of(Sizes sizes, Scaling scaling) {
  if (scaling == Scaling::uniform && !sizes.empty()) sizes.assign(sizes.size(), std::ranges::max(sizes));
  return sizes;
}

template <Scalar T>
Equilibrated<T> equilibrate_triangle(Graph& graph, const Tiled<T>& r, Scaling scaling) {
  Distribution distribution = r.distribution();
  distribution.tile = std::min(distribution.tile.rows, distribution.tile.cols);
  const Tiling tiling = Tiling::cyclic(r.shape(), distribution);
  const Sizes norms = Measurement(graph, r, Measure::euclidean, Lines::columns, upper).get();
  Equilibrated<T> result{allocate<T>(graph, tiling, 0.5), normalising(scales_of(norms, scaling))};
  if (r.empty()) return result;

  for (const Range j : result.r.col_ranges())
    copy(graph, r.block({0, j.end}, j), result.r.block({0, j.end}, j), {.part = upper.from(0, j.begin)});
  scale(graph, result.r, {}, result.exponents, upper);

  const auto vector = [&] { return allocate<T>(graph, tiling.with_cols(1)); };
  const PowerIteration largest(graph, vector(), [&](Op op, const Tiled<T>& x) {
    Tiled<T> y = vector();
    multiply<T>(graph, 1, {result.r, op, upper}, {x}, 0, y);
    return y;
  });
  const PowerIteration inverse(graph, vector(), [&](Op op, const Tiled<T>& x) {
    solve_triangular(graph, {Side::left, Uplo::upper, op}, result.r, x);
    return x;
  });
  const double norm = largest.estimate();
  const double inverse_norm = inverse.estimate();
  result.rcond = std::isinf(inverse_norm) || norm == 0 ? 0 : std::min(1.0, 1 / (norm * inverse_norm));
  return result;
}

// A square system is refused only when it is singular to working precision: what rounding leaves of a zero singular
// value is a small multiple of epsilon. For the others the usual rule holds, with the slower growth that rounding
// errors really have in long sums.
double default_rank_tolerance(Shape shape, double epsilon, Precision updates) {
  constexpr double tf32_noise = 4 * 0x1p-10;  // Its products are rounded, but their sums are not.
  const auto size = static_cast<double>(std::max(shape.rows, shape.cols));
  const double singular = 2 * std::sqrt(size);
  const double factor = shape.rows == shape.cols ? singular : std::max(singular, std::min(size, 100 * std::sqrt(size)));
  return std::max(epsilon * factor, updates == Precision::tf32 ? tf32_noise : 0);
}

#define INSTANTIATE(T) template Equilibrated<T> equilibrate_triangle<T>(Graph&, const Tiled<T>&, Scaling);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
