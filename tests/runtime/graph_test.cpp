#include <chrono>
#include <thread>

#include "codelets/entrywise/host.hpp"
#include "runtime/graph/graph.hpp"
#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using namespace detail;

struct Set {
  static constexpr auto name = "set";
  double value;
  void cpu(Out<double> x) const { *x.data = value; }
};

struct Accumulate {
  static constexpr auto name = "accumulate";
  double weight;
  void cpu(List<In<double>> terms, InOut<double> sum) const {
    for (const auto& term : terms) *sum.data += weight * *term.data;
  }
};

/// Collective.
double value_of(Graph& graph, const Window<double>& x) {
  double value = 0;
  graph.submit(0, Visit<double>{[&](Block<const double> block) { value = *block.data; }}, x);
  graph.wait();
  graph.ranks().combine(Reduction::sum, {&value, 1});
  return value;
}

int last_rank() { return ctx().ranks() - 1; }

TEST(Graph, TakesLongListsFromAllRanks) {
  Graph graph(ctx().impl());
  Windows<double> terms;
  for (int k = 0; k < 300; ++k) {
    terms.push_back(workspace<double>(1, 1, k % ctx().ranks()));
    graph.submit(0, Set{static_cast<double>(k)}, terms.back());
  }
  graph.submit(0, Accumulate{1}, terms, terms[0]);
  EXPECT_EQ(value_of(graph, terms[0]), 299 * 150);
}

TEST(Graph, TakesSeveralWindowsOfOneTile) {
  Graph graph(ctx().impl());
  const auto tile = workspace<double>(2, 2, last_rank());
  graph.submit(0, Set{1}, tile.block(0, 0, 1, 1));
  graph.submit(0, Set{2}, tile.block(1, 0, 1, 1));
  graph.submit(0, Set{4}, tile.block(1, 1, 1, 1));
  graph.submit(0, Accumulate{10}, Windows<double>{tile.block(0, 0, 1, 1), tile.block(1, 0, 1, 1)},
               tile.block(1, 1, 1, 1));
  EXPECT_EQ(value_of(graph, tile.block(1, 1, 1, 1)), 34);
}

TEST(Graph, SendsATileOncePerValue) {
  Graph graph(ctx().impl());
  const Windows<double> source{workspace<double>(1, 1, last_rank())};
  const auto sum = workspace<double>(1, 1, 0);
  graph.submit(0, Set{0}, sum);
  for (const double value : {1, 100}) {
    graph.submit(0, Set{value}, source[0]);
    for (int reader = 0; reader < 3; ++reader) graph.submit(0, Accumulate{1}, source, sum);
  }
  EXPECT_EQ(value_of(graph, sum), 303);
  Report report;
  graph.count(report);
  EXPECT_EQ(report.messages, ctx().ranks() > 1 ? 2 : 0);
}

TEST(Graph, SkipsBodiesAfterAFailureAndThrowsItOnAllRanks) {
  Graph graph(ctx().impl());
  const auto x = workspace<double>(1, 1, last_rank());
  const auto y = workspace<double>(1, 1, 0);
  bool ran = false;
  graph.submit(0, Produce<double>{[](Block<double>) { throw NumericalError("no pivot"); }}, x);
  graph.submit(0, Visit<double>{[&](Block<const double>) { ran = true; }}, x);
  graph.submit(0, Set{0}, y);
  graph.submit(0, Accumulate{1}, Windows<double>{x}, y);
  EXPECT_THAT(thrown<NumericalError>([&] { graph.wait(); }), testing::StartsWith("no pivot"));
  EXPECT_FALSE(ran);
}

TEST(Graph, BoundsHowFarSubmissionRunsAhead) {
  constexpr int tasks = 30'000;
  Graph graph(ctx().impl());
  const auto x = workspace<double>(1, 1, 0);
  std::atomic<int> submitted = 0;
  int seen = 0;
  const auto hold_until_submission_stalls = [&](Block<double>) {
    for (int before = -1; seen != before; seen = submitted) {
      before = seen;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  };
  graph.submit(0, Produce<double>{hold_until_submission_stalls}, x);
  for (; submitted < tasks; ++submitted) graph.submit(0, Set{submitted + 1.0}, x);
  EXPECT_EQ(value_of(graph, x), tasks);
  EXPECT_LT(seen, tasks);
}

}  // namespace
}  // namespace tegula::test
