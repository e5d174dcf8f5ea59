#include "codelets/cpu/pivots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// A permutation that moves few rows.
class SparseMap {
 public:
  Index& operator[](Index row) { return moved_.try_emplace(row, row).first->second; }

 private:
  std::unordered_map<Index, Index> moved_;
};

}  // namespace

void complete_plan(Index known, const Index* given, Block<Index> plan) {
  SparseMap row_at;
  SparseMap place_of;
  for (Index r = 0; r < plan.rows; ++r) {
    const Index other = plan(r, 2) = known == 2 ? given[r] : place_of[given[r]];
    std::swap(place_of[row_at[r]], place_of[row_at[other]]);
    std::swap(row_at[r], row_at[other]);
  }
  for (Index r = 0; r < plan.rows; ++r) {
    plan(r, 0) = row_at[r];
    plan(r, 1) = plan(r, 0) < plan.rows ? -1 : row_at[plan(r, 0)];
  }
}

// Gram-Schmidt on a copy. The norms are taken afresh at each step, since they fall by many orders of magnitude.
template <Scalar T>
void rank_rows(Block<const T> a, Index count, Index* order) {
  const auto size = [](Index rows, Index cols) { return static_cast<std::size_t>(rows * cols); };
  std::vector<T> storage(size(a.rows + 1, a.cols + 1));
  const Block<T> all{storage.data(), a.rows + 1, a.cols + 1, a.rows + 1};
  const Block<T> direction = all.block(a.rows, 0, 1, a.cols);
  std::vector<Index> names(size(a.rows, 1));
  std::iota(names.begin(), names.end(), 0);
  std::vector<double> norms(size(a.rows, 1));
  copy<T>({}, a, all.block(0, 0, a.rows, a.cols));

  for (Index step = 0; step < count; ++step) {
    const Block<T> left = all.block(0, 0, a.rows - step, a.cols);
    measure<T>(Measure::euclidean, Lines::rows, {}, left, {norms.data(), left.rows, 1, left.rows});
    const auto furthest = std::max_element(norms.begin(), norms.begin() + left.rows);
    const Index best = furthest - norms.begin();
    const auto norm = static_cast<Real<T>>(*furthest);
    order[step] = std::exchange(names[size(best, 1)], names[size(left.rows - 1, 1)]);
    for (Index j = 0; j < a.cols; ++j)
      direction(0, j) = std::exchange(left(best, j), left(left.rows - 1, j)) / (norm > 0 ? norm : 1);

    const Block<T> rest = left.row_range(0, left.rows - 1);
    const Block<T> along = all.block(0, a.cols, rest.rows, 1);
    gemm<T>(Op::none, Op::adjoint, 1, rest, direction, 0, along);
    gemm<T>(Op::none, Op::none, -1, along, direction, 1, rest);
  }
}

#define INSTANTIATE(T) template void rank_rows<T>(Block<const T>, Index, Index*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
