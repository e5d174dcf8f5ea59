#include "runtime/context/cores.hpp"

#include <numeric>

#include "runtime/comm/launcher.hpp"
#include "runtime/context/environment.hpp"
#include "tests/support/setup.hpp"

namespace tegula::test {
namespace {

using detail::CoreChoice;
using detail::CoreFacts;
using detail::machine::Processors;

Processors processors(int first, int count) {
  Processors ids(static_cast<std::size_t>(count));
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

/// A rank that may run on some of a node's 64 cores, and on both hardware threads of each.
CoreFacts on_cores(int count) {
  return {.allowed = processors(0, 2 * count), .cores = processors(0, count), .cores_on_node = 64};
}

CoreChoice choice(const CoreFacts& facts, int gpus = 0) { return detail::choose_cores({}, facts, gpus); }

TEST(Cores, AloneItPinsAWorkerToEach) {
  const CoreChoice chosen = choice(on_cores(16));
  EXPECT_EQ(chosen.workers, 16);
  EXPECT_TRUE(chosen.pinned);
  EXPECT_EQ(chosen.processors, processors(0, 16));
  EXPECT_EQ(choice(on_cores(16), 2).workers, 14);
}

TEST(Cores, OnlyALargeRankGivesUpAWorkerToMoveMessages) {
  using enum CoreChoice::Spare;
  EXPECT_EQ(choice(on_cores(7)).spare, nothing);
  EXPECT_EQ(choice(on_cores(8)).spare, last_worker);
  EXPECT_EQ(choice(on_cores(3), 1).spare, last_worker);
  EXPECT_EQ(detail::choose_cores({.cpus = 16}, on_cores(16), 0).spare, nothing);
  EXPECT_EQ(detail::choose_cores({.cpus = 1}, on_cores(2), 0).spare, idle_core);
  CoreFacts serial = on_cores(16);
  serial.omp_num_threads = 1;
  EXPECT_EQ(choice(serial).spare, nothing);
}

TEST(Cores, OptionsComeBeforeTegulasVariableAndThatBeforeOpenMps) {
  CoreFacts facts = on_cores(16);
  facts.slurm_cpus_per_task = 8;
  EXPECT_EQ(choice(facts).workers, 4) << "Slurm counts hardware threads";
  facts.omp_num_threads = 6;
  EXPECT_EQ(choice(facts).workers, 6);
  EXPECT_EQ(choice(facts).reason, "OMP_NUM_THREADS");
  EXPECT_FALSE(choice(facts).pinned);
  EXPECT_EQ(choice(facts, 1).workers, 5);
  facts.omp_num_threads = 64;
  EXPECT_EQ(choice(facts).workers, 32);
  facts.tegula_cpus = 40;
  EXPECT_EQ(choice(facts, 1).workers, 40);
  EXPECT_EQ(choice(facts).processors, facts.allowed);
  EXPECT_EQ(detail::choose_cores({.cpus = 3}, facts, 0).workers, 3);
  facts.tegula_cpus = 0;
  EXPECT_FALSE(choice(facts, 1).computes);
}

TEST(Cores, TheRanksOfAContextGetCoresOfTheirOwn) {
  CoreFacts facts = on_cores(64);
  facts.launched_on_node = facts.ranks_on_node = 4;
  facts.same_cores = {2, 4};
  EXPECT_TRUE(choice(facts).pinned);
  EXPECT_EQ(choice(facts).processors, processors(32, 16));
}

TEST(Cores, RanksOutsideTheContextGetTheirShareToo) {
  const auto among_eight = [](int bound_to) {
    CoreFacts facts = on_cores(bound_to);
    facts.launched_on_node = 8;
    const CoreChoice chosen = choice(facts);
    return std::pair(chosen.workers, chosen.pinned);
  };
  EXPECT_EQ(among_eight(64), std::pair(8, false));
  EXPECT_EQ(among_eight(32), std::pair(8, false));
  EXPECT_EQ(among_eight(8), std::pair(8, true));
  EXPECT_EQ(among_eight(1), std::pair(1, true));
}

TEST(Cores, AQuotaIsObeyedAndShared) {
  CoreFacts facts = on_cores(64);
  facts.quota = 8;
  EXPECT_EQ(choice(facts).workers, 8);
  EXPECT_FALSE(choice(facts).pinned);
  facts.launched_on_node = 4;
  EXPECT_EQ(choice(facts).workers, 2);
  facts.quota = 0.3;
  EXPECT_EQ(choice(facts).workers, 1);
}

TEST(Cores, WorkersTakeAtMostHalfOfTheAddressSpace) {
  CoreFacts facts = on_cores(64);
  facts.threads_in_address_space = 20;
  EXPECT_EQ(choice(facts).workers, 10);
  EXPECT_EQ(choice(facts).share, 10);
}

TEST(Cores, ANodeMayHaveThousandsOfProcessorsAndMemoryWithoutAny) {
  const detail::machine::Topology node{
      .cores = {{0, 2048}, {1, 2049}, {1030, 3078}},
      .numa_nodes = {{0, {0, 1, 2048, 2049}}, {4, {0, 1, 2048, 2049}}, {1, {1030, 3078}}}};
  EXPECT_EQ(node.one_per_core({1, 2048, 2049, 3078}), (Processors{2048, 1, 3078}));
  EXPECT_EQ(node.nodes_of({0, 1}), std::vector{0});
  EXPECT_EQ(node.nodes_of({1, 3078}), (std::vector{0, 1}));
}

TEST(Launcher, CountsTheRanksOfThisNode) {
  if (detail::launched_on_node() > 1) GTEST_SKIP() << "a real launcher has set its variables";
  const auto under = [](const std::vector<detail::ScopedEnvironment::Setting>& settings) {
    const detail::ScopedEnvironment scope(settings);
    return detail::launched_on_node();
  };
  EXPECT_EQ(under({{"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}, {"SLURM_NODEID", "0"}}), 4);
  EXPECT_EQ(under({{"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}, {"SLURM_NODEID", "2"}}), 3);
  EXPECT_EQ(under({{"SLURM_STEP_TASKS_PER_NODE", "1(x9)"}, {"OMPI_COMM_WORLD_LOCAL_SIZE", "12"}}), 12);
  EXPECT_EQ(under({{"SLURM_TASKS_PER_NODE", "16"}}), 1) << "a batch script is no step";
}

}  // namespace
}  // namespace tegula::test
