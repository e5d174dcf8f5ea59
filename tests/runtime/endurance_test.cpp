#include <malloc.h>

#include <cmath>
#include <numbers>

#include "runtime/context/context_impl.hpp"
#include "tests/support/calls.hpp"

namespace tegula::test {
namespace {

/// What `malloc` has handed out, in all arenas.
double heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

TEST(Endurance, AThousandMixedCallsLeaveNothingBehind) {
  const Context context = make_context(options());
  const auto a = matrix_of<double>(definite(Type::f64, 12), small_tiles(6), context);
  const auto zeros = Matrix<double>(context, 12, 12, small_tiles(6));
  const auto calls = [&](std::size_t count) {
    for (std::size_t made = 0; made < count; made += each_routine().size() + 2) {
      for (const auto& [routine, call] : each_routine()) call(a);
      EXPECT_THROW((void)lu(zeros), Singular);
      context.cancel();
      EXPECT_THROW((void)svd(a), Cancelled);
    }
  };
  calls(100);
  const double before = heap_in_use();
  calls(1000);
  EXPECT_LT(heap_in_use() - before, 64 * 1000);  // Less than any tile or task a call.
  EXPECT_LE(context.impl()->budget().promised(), sizeof(double) * 2 * 12 * 12);
}

TEST(Guest, TakesCallsFromAnOpenMpLoop) {
  const Context context(options());
  std::vector<double> largest(24);
#pragma omp parallel for num_threads(4) schedule(dynamic)
  for (std::size_t k = 0; k < largest.size(); ++k) {
    const auto n = static_cast<Index>(k + 8);
    largest[k] = eigh(matrix_of<double>(second_difference(n), {k % 2 == 0 ? 4 : 0}, context)).values().back();
  }
  for (std::size_t k = 0; k < largest.size(); ++k)
    EXPECT_NEAR(largest[k], 2 + (2 * std::cos(std::numbers::pi / static_cast<double>(k + 9))), 1e-13);
}

}  // namespace
}  // namespace tegula::test
