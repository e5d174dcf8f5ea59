#include <tegula/graph.hpp>

#include "tests/support/calls.hpp"
#include "tests/support/layouts.hpp"

#ifdef TEGULA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tegula::test {
namespace {

using testing::HasSubstr;

struct AddTile {
  static constexpr auto name = "add_tile";
  double weight;

  void cpu(In<float> a, InOut<double> sum) const {
    for (Index k = 0; k < a.rows * a.cols; ++k) sum(0, 0) += weight * a(k % a.rows, k / a.rows);
  }
};

struct SpreadSum {
  static constexpr auto name = "spread_sum";
  Index failing_row = -1;

  void cpu(In<double> sum, Out<double> a) const {
    if (a.row == failing_row && a.col == 0) throw std::domain_error("no such tile");
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) a(i, j) = sum(0, 0) + double((100 * (a.row + i)) + a.col + j);
    }
  }
};

void sum_and_spread(TaskGraph& graph, const Tiles<const float>& a, const Tiles<double>& b, Index failing_row) {
  const auto sum = graph.workspace<double>(1, 1, a(a.rows() - 1, a.cols() - 1));
  for (Index k = 0; k < a.rows() * a.cols(); ++k) graph.submit(AddTile{2}, a(k % a.rows(), k / a.rows()), sum);
  graph.priority = 1;
  for (Index k = 0; k < b.rows() * b.cols(); ++k)
    graph.submit(SpreadSum{failing_row}, sum, b(k % b.rows(), k / b.rows()));
}

TEST(UserGraph, RunsTasksInOrderOnEachLayout) {
  const auto ones = generate<float>(ctx(), 20, 30, [](Index, Index) { return 1; }, small_tiles());
  in_each_layout<double>(Dense(15, 11), [&](const View<double>& v) {
    const Report report =
        run_tasks("spread", [](auto& graph, auto a, auto b) { sum_and_spread(graph, a, b, -1); }, ones, v);
    EXPECT_EQ(dense_of(v), Dense(15, 11, [](Index i, Index j) { return double(1200 + (100 * i) + j); }));
    EXPECT_EQ(report.method, "spread");
    EXPECT_EQ(report.messages > 0, ctx().ranks() > 1);
  });
}

TEST(UserGraph, ThrowsOnAllRanksWhatABodyOrABadSubmissionDoes) {
  const auto ones = identity<float>(ctx(), 20, 30, small_tiles());
  auto b = identity<double>(ctx(), 20, 20, small_tiles());
  const auto failure = [&](const auto& submit) { return thrown<Error>([&] { run_tasks("mine", submit, ones, b); }); };
  EXPECT_THAT(failure([](auto& graph, auto x, auto y) { sum_and_spread(graph, x, y, 8); }), HasSubstr("no such tile"));
  EXPECT_THAT(failure([](auto& graph, auto x, auto y) {
                sum_and_spread(graph, x, y, -1);
                (void)y(3, 0);
              }),
              HasSubstr("mine: matrix 1 has no tile (3, 0) among its 3 x 3"));
  TileHandle<double> kept;
  run_tasks("keep", [&](auto&, auto y) { kept = y(0, 0); }, b);
  EXPECT_THAT(failure([&](auto& graph, auto x, auto) { graph.submit(AddTile{1}, x(0, 0), kept); }),
              HasSubstr("not of this call"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { run_tasks("mine", [](auto&, auto, auto) {}, b, b); }),
              HasSubstr("overlaps"));
  if (ctx().ranks() == 1) {
    EXPECT_THAT(failure([&](auto&, auto, auto) { (void)norm(ones); }), HasSubstr("cannot be called from"));
  }
  expect_usable(ctx());
}

#ifdef TEGULA_CUDA
struct CopyOnAnyWorker {
  static constexpr auto name = "copy_on_any_worker";

  static void cpu(In<double> a, Out<double> b) {
    for (Index j = 0; j < a.cols; ++j) std::copy_n(&a(0, j), a.rows, &b(0, j));
  }
  static void cuda(Stream stream, In<double> a, Out<double> b) {
    const auto bytes = [](Index entries) { return static_cast<std::size_t>(entries) * sizeof(double); };
    if (cudaMemcpy2DAsync(b.data, bytes(b.ld), a.data, bytes(a.ld), bytes(a.rows), static_cast<std::size_t>(a.cols),
                          cudaMemcpyDeviceToDevice, stream) != cudaSuccess)
      throw std::runtime_error("the copy failed");
  }
  static double flops() { return 1e9; }
};

TEST(UserGraph, RunsACudaBodyOnAGpu) {
  const Dense a = noise(Type::f64, 20, 20);
  const auto from = matrix_of<double>(a);
  Matrix<double> to(ctx(), 20, 20, small_tiles());
  const auto copy_all = [](TaskGraph& graph, auto x, auto y) {
    for (Index k = 0; k < 9; ++k) graph.submit(CopyOnAnyWorker{}, x(k % 3, k / 3), y(k % 3, k / 3));
  };
  EXPECT_EQ(run_tasks("copy", copy_all, from, to).cuda_tasks > 0, ctx().gpus() > 0);
  EXPECT_EQ(dense_of(to), a);
}
#endif

}  // namespace
}  // namespace tegula::test
