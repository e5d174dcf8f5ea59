#include "codelets/cpu/pivots.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/simd.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {

void complete_plan(PlanColumn known, const Index* given, Block<Index> plan) {
  const Index reach = std::max(*std::max_element(given, given + plan.rows) + 1, plan.rows);
  std::vector<Index> storage(static_cast<std::size_t>(2 * reach));
  Index* const row_at = storage.data();
  Index* const place_of = row_at + reach;
  std::iota(row_at, row_at + reach, 0);
  std::iota(place_of, place_of + reach, 0);
  for (Index r = 0; r < plan.rows; ++r) {
    const Index other = plan(r, plan_swap) = known == plan_swap ? given[r] : place_of[given[r]];
    std::swap(place_of[row_at[r]], place_of[row_at[other]]);
    std::swap(row_at[r], row_at[other]);
  }
  for (Index r = 0; r < plan.rows; ++r) {
    plan(r, plan_source) = row_at[r];
    plan(r, plan_displaced) = plan(r, plan_source) < plan.rows ? -1 : row_at[plan(r, plan_source)];
  }
}

// A pivoted QR of the transpose, scaled so that norms can fall by many orders of magnitude before their squares vanish.
template <Scalar T>
void rank_rows(Block<const T> a, Index count, Index* order) {
  const auto size = [](Index entries) { return static_cast<std::size_t>(entries); };
  std::vector<T> storage(size((a.cols + 1) * a.rows));
  const Block<T> columns{storage.data(), a.cols, a.rows, a.cols};
  copy<T>({.transpose = true}, a, columns);
  double largest = 0;
  const Index entries = a.cols * a.rows;
  measure<T>(NormKind::largest_part, Axis::columns, {}, {storage.data(), entries, 1, entries}, {&largest, 1, 1, 1});
  constexpr int top = (std::numeric_limits<Real<T>>::max_exponent / 4) - 3;
  if (largest > 0 && std::isfinite(largest))
    scale<T>({}, std::vector(size(a.rows), top - std::ilogb(largest)), columns);

  std::vector<Index> names(size(a.rows));
  std::iota(names.begin(), names.end(), 0);
  std::vector<Index> swaps = names;
  simd::factor_pivoted<T>(columns, storage.data() + entries, swaps.data());
  for (Index k = 0; k < count; ++k) order[k] = std::exchange(names[size(swaps[size(k)])], names[size(k)]);
}

#define INSTANTIATE(T) template void rank_rows<T>(Block<const T>, Index, Index*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
