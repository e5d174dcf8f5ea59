#include <chrono>
#include <thread>

#include "codelets/entrywise/host.hpp"
#include "runtime/graph/future.hpp"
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
  graph.submit(Visit<double>{[&](Block<const double> block) { value = *block.data; }}, x);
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
    graph.submit(Set{static_cast<double>(k)}, terms.back());
  }
  graph.submit(Accumulate{1}, terms, terms[0]);
  EXPECT_EQ(value_of(graph, terms[0]), 299 * 150);
}

TEST(Graph, TakesSeveralWindowsOfOneTile) {
  Graph graph(ctx().impl());
  const auto tile = workspace<double>(2, 2, last_rank());
  graph.submit(Set{1}, tile.block(0, 0, 1, 1));
  graph.submit(Set{2}, tile.block(1, 0, 1, 1));
  graph.submit(Set{4}, tile.block(1, 1, 1, 1));
  graph.submit(Accumulate{10}, Windows<double>{tile.block(0, 0, 1, 1), tile.block(1, 0, 1, 1)}, tile.block(1, 1, 1, 1));
  EXPECT_EQ(value_of(graph, tile.block(1, 1, 1, 1)), 34);
}

TEST(Graph, SendsATileOncePerValue) {
  Graph graph(ctx().impl());
  const Windows<double> source{workspace<double>(1, 1, last_rank())};
  const auto sum = workspace<double>(1, 1, 0);
  graph.submit(Set{0}, sum);
  for (const double value : {1, 100}) {
    graph.submit(Set{value}, source[0]);
    for (int reader = 0; reader < 3; ++reader) graph.submit(Accumulate{1}, source, sum);
  }
  EXPECT_EQ(value_of(graph, sum), 303);
  Report report;
  graph.describe(report);
  EXPECT_EQ(report.messages, ctx().ranks() > 1 ? 2 : 0);
}

TEST(Graph, NoticesAStaleCopyIfItChecksMessages) {
  if (ctx().ranks() == 1) GTEST_SKIP() << "no tile is sent";
  const Context context = make_context(options());
  context.impl()->checks_messages = true;
  Graph graph(context.impl());
  const Windows<double> source{workspace<double>(1, 1, last_rank())};
  const auto sum = workspace<double>(1, 1, 0);
  graph.submit(Set{0}, sum);
  graph.submit(Set{1}, source[0]);
  graph.submit(Accumulate{1}, source, sum);
  if (graph.rank() != 0) graph.submit(Set{2}, source[0]);  // Rank 0 has a copy, and does not see it written.
  graph.submit(Accumulate{1}, source, sum);
  EXPECT_THAT(thrown<Error>([&] { graph.wait(); }), testing::HasSubstr("has version"));
}

TEST(Graph, ReducesAllFuturesAtOneWait) {
  Graph graph(ctx().impl());
  int reductions = 0;
  const auto count_ranks = [&](const Communicator& ranks) {
    ++reductions;
    std::array<Index, 1> count{1};
    ranks.sum(count);
    return count[0];
  };
  const Future<Index> first(graph, count_ranks);
  const Future<Index> second(graph, count_ranks);
  {
    const Future<Index> dropped(graph, count_ranks);
  }
  EXPECT_EQ(reductions, 0);
  EXPECT_EQ(second.get(), ctx().ranks());
  EXPECT_EQ(reductions, 2);
  EXPECT_EQ(first.get(), ctx().ranks());
  EXPECT_EQ(reductions, 2);
}

TEST(Graph, SkipsBodiesAfterAFailureAndThrowsItOnAllRanks) {
  Graph graph(ctx().impl());
  const auto x = workspace<double>(1, 1, last_rank());
  const auto y = workspace<double>(1, 1, 0);
  bool ran = false;
  graph.submit(Produce<double>{[](Block<double>) { throw NumericalError("no pivot"); }}, x);
  graph.submit(Visit<double>{[&](Block<const double>) { ran = true; }}, x);
  graph.submit(Set{0}, y);
  graph.submit(Accumulate{1}, Windows<double>{x}, y);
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
  graph.submit(Produce<double>{hold_until_submission_stalls}, x);
  for (; submitted < tasks; ++submitted) graph.submit(Set{submitted + 1.0}, x);
  EXPECT_EQ(value_of(graph, x), tasks);
  EXPECT_LT(seen, tasks);
}

}  // namespace
}  // namespace tegula::test
