#include "runtime/executors/replay.hpp"
#include "tests/support/setup.hpp"

namespace tegula::test {
namespace {

using detail::Replay;
using Limit = Plan::Forecast::Limit;

/// Only flops take time, at 1 GFLOP/s.
Machine ideal_machine() {
  constexpr Machine::Link free{1e12, 0};
  return {.cpus = 1, .core = {1, 1e12}, .gpu = {1, 1e12}, .network = free, .bus = free, .peer = free, .submission = 0};
}

Plan::Forecast forecast_of(const Plan::Part& part) { return part.forecast.value_or(Plan::Forecast{-1}); }

TEST(Forecast, AWorkerTakesTheMostUrgentOfTheTasksThatAreReady) {
  for (const int priority : {1, -1}) {
    Replay replay(2, 1, 0);
    replay.next_stage();
    const Replay::Id first = replay.add({.seconds = 1, .resource = 0}, {});
    replay.add({.seconds = 4, .resource = 0}, std::array{first});
    const Replay::Id awaited = replay.add({.seconds = 1, .priority = priority, .resource = 0}, std::array{first});
    replay.add({.seconds = 8, .resource = 1}, std::array{awaited});
    EXPECT_EQ(replay.take().front().end, priority > 0 ? 1 + 1 + 8 : 1 + 4 + 1 + 8);
  }
}

TEST(Forecast, TransfersQueueAtTheirSenderAndAtTheirReceiver) {
  for (const auto& [route, end] : {std::pair{std::array{0, 3}, 4.5}, {{2, 1}, 4.5}, {{2, 3}, 2.5}}) {
    Replay replay(1, 1, 0);
    const std::array links{replay.add_link(), replay.add_link(), replay.add_link(), replay.add_link()};
    replay.next_stage();
    for (const auto [out, in] : {std::array{0, 1}, route})
      replay.add({.seconds = 2, .latency = 0.5, .resource = links.at(out), .second_link = links.at(in)}, {});
    EXPECT_EQ(replay.take().front().end, end);
  }
}

TEST(Forecast, TheChaseStaysOnOneRankIfTheNetworkIsSlow) {
  const auto imbalance = [](double bandwidth) {
    const Machine two_nodes{.cpus = 1, .network = {bandwidth, 2}};
    const Plan found = plan(Routine::eigh, 8000, 8000, {.ranks = 2, .machine = two_nodes});
    return std::ranges::find(found.stages, "chase", &Plan::Part::name)->imbalance();
  };
  EXPECT_LT(imbalance(12.5), 1.2);
  EXPECT_EQ(imbalance(0.125), 2);
}

TEST(Forecast, OneCoreTakesAllTheFlopsAndManyTheCriticalPath) {
  const Plan one = plan(Routine::cholesky, 1000, 1000, {.tile = 100, .machine = ideal_machine()});
  EXPECT_NEAR(forecast_of(one.whole).seconds, one.whole.total().flops / 1e9, 1e-6);
  EXPECT_NEAR(forecast_of(one.whole).gemm_share * forecast_of(one.whole).seconds, 1.0 / 3, 1e-6);
  EXPECT_EQ(forecast_of(one.whole).limit, Limit::workers);

  Machine large = ideal_machine();
  large.cpus = 100;
  const Plan many = plan(Routine::cholesky, 1000, 1000, {.tile = 100, .machine = large});
  EXPECT_NEAR(forecast_of(many.whole).seconds, many.whole.critical_path.flops / 1e9, 1e-6);
  EXPECT_EQ(forecast_of(many.whole).limit, Limit::critical_path);
}

TEST(Forecast, NamesASlowNetworkOrSubmitterAndTakesAsLongAsThey) {
  Machine machine = ideal_machine();
  machine.network.bandwidth = 1e-5;
  const Plan sent = plan(Routine::qr, 600, 600, {.grid = {1, 2}, .tile = 50, .machine = machine});
  EXPECT_GE(forecast_of(sent.whole).seconds, static_cast<double>(sent.whole.most().bytes_sent) / 1e4);
  EXPECT_LE(forecast_of(sent.whole).seconds, 1.1 * static_cast<double>(sent.whole.total().bytes_sent) / 1e4);
  EXPECT_EQ(forecast_of(sent.whole).limit, Limit::network);

  machine = ideal_machine();
  machine.submission = 1e6;
  const Plan submitted = plan(Routine::lu, 600, 600, {.tile = 50, .machine = machine});
  EXPECT_NEAR(forecast_of(submitted.whole).seconds, static_cast<double>(submitted.whole.total().tasks), 0.1);
  EXPECT_EQ(forecast_of(submitted.whole).limit, Limit::submission);
}

TEST(Forecast, EachCollectiveTakesTwoTreesOfLatencies) {
  Machine machine = ideal_machine();
  machine.network.latency = 1e6;
  const auto seconds = [&](int ranks) {
    return forecast_of(plan(Routine::cholesky, 8, 8, {.ranks = ranks, .machine = machine}).whole).seconds;
  };
  EXPECT_LT(seconds(1), 1);
  EXPECT_GE(seconds(2), 2);
  EXPECT_NEAR(seconds(16), 4 * seconds(2), 0.01);
}

TEST(Forecast, GpusShareTheFlopsUnlessTheirLinksAreSlow) {
  Machine machine = ideal_machine();
  const auto on = [&](int gpus) {
    machine.gpus = gpus;
    return forecast_of(plan(Routine::lu, 32768, 32768, {.machine = machine}).whole);
  };
  EXPECT_NEAR(on(1).seconds / on(4).seconds, 4, 0.5);
  machine.peer.bandwidth = 1e-6;
  EXPECT_EQ(on(4).limit, Limit::bus);
  EXPECT_GT(on(4).seconds, on(1).seconds);
}

TEST(Forecast, ItsStagesAddUpAndTheCountsAreThoseOfAPlan) {
  const Plan counted = plan(Routine::eigh, 1500, 1500, {.ranks = 6, .cpus = 16, .vectors = true});
  EXPECT_FALSE(counted.whole.forecast);
  const Plan timed = plan(Routine::eigh, 1500, 1500, {.ranks = 6, .vectors = true, .machine = machine("cluster")});
  EXPECT_EQ(timed.whole.total().tasks, counted.whole.total().tasks);
  EXPECT_EQ(timed.whole.total().bytes_sent, counted.whole.total().bytes_sent);
  double sum = 0;
  for (const Plan::Part& stage : timed.stages) sum += forecast_of(stage).seconds;
  EXPECT_NEAR(sum, forecast_of(timed.whole).seconds, 1e-9);
}

TEST(Forecast, RefusesWhatIsNoMachine) {
  const auto refusal = [](const PlanOptions& options) {
    return thrown<InvalidArgument>([&] { (void)plan(Routine::qr, 9, 9, options); });
  };
  EXPECT_THAT(refusal({.machine = Machine{.network = {0, 2}}}), testing::HasSubstr("network.bandwidth is 0"));
  EXPECT_THAT(refusal({.machine = Machine{.core = {1, 1, 0, {{"gemm", NAN}}}}}), testing::HasSubstr("shares.gemm"));
  EXPECT_THAT(refusal({.ranks = 3, .machine = Machine{.cpus = 2, .one_node = true}}),
              testing::HasSubstr("2 cores for 3 ranks"));
  EXPECT_THAT(refusal({.cpus = 4, .machine = Machine{}}), testing::HasSubstr("in the machine"));
  EXPECT_THAT(refusal({.ranks = 2, .rank = 1, .machine = Machine{}}), testing::HasSubstr("all ranks"));
  EXPECT_THAT(thrown<InvalidArgument>([] { (void)machine("there"); }), testing::HasSubstr("gpu-node"));
}

}  // namespace
}  // namespace tegula::test
