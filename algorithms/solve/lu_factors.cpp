#include "algorithms/solve/lu_factors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula::detail {

template <Scalar T>
LuFactors<T> LuFactors<T>::of(Call& call, const Tiled<T>& a, Equilibration scaling, const LuSettings& how) {
  const auto swaps = factor_lu(call.graph(), a, how);
  const auto pivots = diagonal(call.graph(), a);
  apply_later_swaps(call.graph(), a, swaps.get());
  return {call, a, pivots.get(), swaps.get(), std::move(scaling), how.allow_singular};
}

// A subnormal pivot counts as zero: it is far below the rounding errors of a column whose size is in the safe range.
template <Scalar T>
LuFactors<T>::LuFactors(Call& call, const Tiled<T>& packed, std::vector<T> pivots, std::vector<Index> swaps,
                        Equilibration scaling, bool allow_singular)
    : TriangularFactors<T>(packed, std::move(scaling)), swaps_(std::move(swaps)), pivots_(std::move(pivots)) {
  const auto failed = std::ranges::find_if_not(pivots_, [](T x) { return std::isnormal(std::abs(x)); });
  if (failed == pivots_.end()) return;
  const Index place = failed - pivots_.begin();
  zero_pivot_ = place;
  if (allow_singular && is_finite(*failed)) return;
  expect_stable(call, LuFactors::growth(call.graph(), place + 1), packed.rows());
  refuse_zero_pivot(call, place);
}

template <Scalar T>
LogDeterminant<T> LuFactors<T>::log_determinant() const {
  if (zero_pivot_) return {0, -HUGE_VAL};
  if (determinant_is_lost_) {
    throw NumericalError(
        "Lu::log_determinant: rounding errors have left the determinant no two digits. The rows of A are far apart in "
        "size, and log_determinant(a) looks for a scaling that suits them");
  }
  auto [sign, log_modulus] = this->product_of(pivots_, 1);
  for (Index i = 0; const Index other : swaps_) sign = other == i++ ? sign : -sign;
  return {sign, log_modulus};
}

template <Scalar T>
bool LuFactors<T>::may_lose_determinant() const {
  const auto is_small = [](T pivot) { return std::abs(pivot) < 0x1p-10; };
  return this->packed().rows() == this->packed().cols() &&
         spread(this->scaling().rows) > std::numeric_limits<Real<T>>::digits / 4 &&
         std::ranges::any_of(pivots_, is_small);
}

template <Scalar T>
void LuFactors<T>::check_determinant(Graph& graph) {
  determinant_is_lost_ = may_lose_determinant() && this->determinant_error(graph) > useful_determinant_error;
}

// L^-1 is lower triangular.
template <Scalar T>
Tiled<T> LuFactors<T>::inverse(Graph& graph) const {
  Tiled<T> x = allocate<T>(graph, this->packed().tiling());
  fill(graph, x, T{1});
  solve_triangular(graph, action(Uplo::lower, Op::none), this->packed(), x, triangle(Uplo::lower));
  solve_triangular(graph, action(Uplo::upper, Op::none), this->packed(), x);
  permute(graph, Axis::columns, detail::inverse(permutation()), x);
  scale(graph, x, this->scaling().cols, this->scaling().rows);
  return x;
}

template <Scalar T>
double LuFactors<T>::growth(Graph& graph, Index rows) const {
  const Norms now = largest_parts(graph, this->packed().row_range(0, rows), Axis::columns, triangle(Uplo::upper));
  const Norms& before = this->scaling().sizes;
  double most = 1;
  for (std::size_t j = 0; j < now.size(); ++j) most = std::max(most, now[j] > 0 ? now[j] / before[j] : 0);
  return most;
}

#define INSTANTIATE(T) template class LuFactors<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
