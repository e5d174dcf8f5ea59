#include "codelets/cuda/batch.hpp"

#include "tests/codelets/cuda/device.hpp"

namespace tegula::cuda_test {
namespace {

using detail::Placing;
using detail::SmallJob;

template <class T>
class CudaBatch : public DeviceTest {
 protected:
  /// The status, the sweeps, the values and the vectors of the last of three matrices, with a column for each side.
  std::pair<Dense<Real<T>>, Dense<T>> last_of_three(SmallJob::Routine routine, const Dense<T>& a) {
    const auto n = static_cast<int>(a.rows);
    const Placing square{n, n, 1, n};
    const SmallJob job{.routine = routine,
                       .a = square,
                       .x = square,
                       .values = n,
                       .stopping = {.relative = 4 * std::numeric_limits<Real<T>>::epsilon(), .most_sweeps = 30}};
    const auto input = upload(tabulate<T>(n * n, 3, [&](Index i, Index k) { return k == 2 ? a.entries[i] : T{0}; }));
    const auto x = unwritten<T>(n * n, 3);
    const auto findings = unwritten<Real<T>>(SmallJob::first_value_row + n, 3);
    detail::cuda::run_small<T>(gpu(), job, {input.block(), {}, x.block(), {}, findings.block()});
    Dense<T> vectors(n, n);
    vectors.entries = slice(x.fetch(), 0, 2, n * n, 1).entries;
    return {slice(findings.fetch(), 0, 2, SmallJob::first_value_row + n, 1), vectors};
  }

  /// For a positive definite matrix, the left singular vectors are the eigenvectors.
  void check(Index n) {
    const Dense<T> a = tabulate<T>(n, n, [](Index i, Index j) {
      const auto gap = static_cast<Real<T>>(i - j);
      return i == j ? T(static_cast<Real<T>>(i + 2)) : with_imaginary_part<T>(1, gap) / (100 * gap * gap * gap * gap);
    });
    for (const auto routine : {SmallJob::Routine::eigh, SmallJob::Routine::svd}) {
      const auto [findings, x] = last_of_three(routine, a);
      EXPECT_EQ(findings.entries[SmallJob::status_row], 0);
      const Dense<T> rebuilt = tabulate<T>(n, n, [&](Index i, Index j) {
        T sum = 0;
        for (Index k = 0; k < n; ++k) sum += x(i, k) * findings(SmallJob::first_value_row + k, 0) * conjugate(x(j, k));
        return sum;
      });
      EXPECT_LT(error_ratio(rebuilt, a, n), sound);
    }
  }
};
TYPED_TEST_SUITE(CudaBatch, Scalars);

TYPED_TEST(CudaBatch, SeveralWarpsShareAMatrix) { this->check(19); }

TYPED_TEST(CudaBatch, MatricesThatDoNotFitSharedMemoryTakeTurnsInScratch) {
  this->limit_to({.multiprocessors = 1, .shared_memory = 64});
  this->check(6);
}

TYPED_TEST(CudaBatch, BothPassesOfASolveWorkInScratch) {
  using T = TypeParam;
  this->limit_to({.multiprocessors = 1, .shared_memory = 64});
  // Each unknown is 1024 times the one before it, which the first pass cannot take.
  const int n = 8;
  const Placing vector{n, 1, 1, n};
  const SmallJob job{.routine = SmallJob::Routine::solve,
                     .a = {n, n, 1, n},
                     .b = vector,
                     .x = vector,
                     .values = SmallJob::solve_values};
  const auto a = this->upload(tabulate<T>(
      n * n, 3, [](Index at, Index) { return T(at % (n + 1) == 0 ? 1.0F : (at % (n + 1) == 1 ? -1024.0F : 0.0F)); }));
  const auto b = this->upload(tabulate<T>(n, 3, [](Index i, Index k) { return T(i == 0 ? float(k) : 0.0F); }));
  const auto x = this->template unwritten<T>(n, 3);
  const auto findings = this->template unwritten<Real<T>>(SmallJob::first_value_row + job.values, 3);
  detail::cuda::run_small<T>(this->gpu(), job, {a.block(), b.block(), x.block(), {}, findings.block()});
  const auto exact = [](Index i, Index k) { return T(std::ldexp(float(k), 10 * static_cast<int>(i))); };
  EXPECT_EQ(x.fetch().entries, tabulate<T>(n, 3, exact).entries);
  EXPECT_EQ(findings.fetch()(SmallJob::status_row, 2), 0);
}

}  // namespace
}  // namespace tegula::cuda_test
