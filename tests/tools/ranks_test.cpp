// The program under mpirun.
#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

constexpr auto mpirun = "'" TEGULA_MPIEXEC "' -np 4";

std::vector<std::string> transports() {
#ifdef TEGULA_STARPU_MPI
  return {"direct", "starpu"};
#else
  return {"direct"};
#endif
}

class OnRanks : public CommandLine {
 protected:
  static void SetUpTestSuite() {
    ::setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    ::setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
    ::setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 1);
  }

  static std::string tegula(const std::string& arguments = "") {
    return fmt::format("{} tegula {}", mpirun, arguments);
  }

  /// Expects the status from each of the four ranks, and one message in all.
  void expect_failure_everywhere(const std::string& arguments, int status, const std::string& words) const {
    SCOPED_TRACE(arguments);
    const Outcome outcome = run(fmt::format("{} sh -c 'tegula {}; echo $?'", mpirun, arguments));
    EXPECT_EQ(outcome.out, fmt::format("{0}\n{0}\n{0}\n{0}\n", status));
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_EQ(outcome.err.find("tegula: "), outcome.err.rfind("tegula: ")) << outcome.err;
  }
};

TEST_F(OnRanks, InfoCountsEveryRank) {
  const auto info = json_of(tegula("info --cpus 1"));
  EXPECT_EQ(info.at("ranks"), 4);
  EXPECT_EQ(info.at("cpus"), 4);
  EXPECT_EQ(info.at("cpus_by_rank"), (std::vector{1, 1, 1, 1}));
  for (const std::string& transport : transports())
    EXPECT_EQ(json_of(fmt::format("TEGULA_TRANSPORT={} {}", transport, tegula("info"))).at("transport"), transport);
}

TEST_F(OnRanks, ReachesLapacksSolutionOfIllc1033) {
  if (!has_real_files()) GTEST_SKIP() << "There is no folder of real matrices.";
  EXPECT_GT(solve_illc1033(tegula()).at("bytes_sent").get<double>(), 0);
}

TEST_F(OnRanks, SharesOutABatchAndListsItsFailuresOnce) {
  put("a.npy", npy<double>("<f8", "(5, 1, 1)", {1, 2, 0, 4, 8}));
  expect_failure_everywhere("solve a.npy a.npy --tile 1 -o x.npy", 1, "working precision: 2");
  const auto summary = json_of(tegula("svd a.npy --tile 1 --check"));
  expect_accurate(summary, 2);
  EXPECT_GT(summary.at("bytes_sent").get<double>(), 0);
}

TEST_F(OnRanks, PivotsOnTheGridAskedFor) {
  put("a.txt", min_matrix(77, 50));
  const auto summary = json_of(tegula("qr a.txt --tile 8 --grid 2x2 --perm p.txt --check"));
  EXPECT_EQ(summary.at("rank"), 50);
  EXPECT_EQ(numbers(get("p.txt")).size(), 50U);
  EXPECT_EQ(summary.at("grid"), "2x2");
  EXPECT_EQ(summary.at("tile"), 8);
  EXPECT_GT(summary.at("bytes_sent").get<double>(), 0);
  expect_accurate(summary, 2);
}

TEST_F(OnRanks, PrintsTheWholeResultOnce) {
  put("a.txt", min_matrix(77, 77));
  put("b.txt", min_matrix(77, 1));
  std::vector<double> first_unit_vector(77);
  first_unit_vector.front() = 1;
  EXPECT_THAT(numbers(output_of(tegula("solve a.txt b.txt --tile 8 --grid 1x3 --check"))),
              are_near(first_unit_vector, 1e-10));
}

TEST_F(OnRanks, ChecksSomePairsOfAGeneralizedEigenproblem) {
  put("a.txt", min_matrix(37, 37));
  const auto summary = json_of(tegula("eigh a.txt --b a.txt --index 3:20 --values w.txt --tile 8 --grid 2x2 --check"));
  EXPECT_THAT(numbers(get("w.txt")), are_near(std::vector(17, 1.0), 1e-10));
  expect_accurate(summary, 2);
}

// The exponents differ from rank to rank, the upper triangle is junk, and the last rank has no rows.
TEST_F(OnRanks, ChecksWithTheScalingOfAllRanks) {
  put("a.txt", "1e-200 7 7\n1e-101 1 7\n0.1 1e99 1e200\n");
  put("b.txt", "1e-200\n1\n1e200\n");
  put("rows.txt", "2e-200 1e-200 0\n1 2 1\n0 1e200 2e200\n");
  expect_accurate(json_of(tegula("eigh a.txt --b a.txt --uplo lower --tile 1 --grid 2x2 --check")), 2);
  expect_accurate(json_of(tegula("solve rows.txt b.txt --tile 1 --grid 2x2 --check")), 3);
}

// Rank 0's share fails or is exact, so only the other ranks find a residual.
TEST_F(OnRanks, ChecksABatchOnAllRanks) {
  put("a.npy", npy<double>("<f8", "(7, 1, 1)", {0, 0, 1, 2, 4, 8, 49}));
  put("b.npy", npy<double>("<f8", "(7, 1, 1)", {1, 1, 1, 1, 1, 1, 1}));
  const auto residuals = [&](const std::string& program) {
    return nlohmann::json::parse(run(program + " solve a.npy b.npy --check --json").out).at("residuals");
  };
  EXPECT_GT(residuals("tegula").at("residual").get<double>(), 0);
  EXPECT_EQ(residuals(tegula()), residuals("tegula"));
}

TEST_F(OnRanks, WritesOneTraceOfAllRanks) {
  put("a.txt", min_matrix(40, 40));
  const auto summary = json_of(tegula("qr a.txt --tile 8 --trace t.json"));
  std::set<int> ranks;
  int messages = 0;
  for (const auto& event : nlohmann::json::parse(get("t.json")).value("traceEvents", nlohmann::json())) {
    if (event.at("name") == "inner_product") ranks.insert(event.at("pid").get<int>());
    if (event.at("ph") == "b") ++messages;
  }
  EXPECT_THAT(ranks, testing::ElementsAre(0, 1, 2, 3));
  EXPECT_GE(messages, summary.at("messages").get<int>());
}

TEST_F(OnRanks, ARankThatIsKilledEndsTheJob) {
  put("a.mtx", slow_matrix());
  for (const std::string& transport : transports()) {
    const Outcome outcome = run(fmt::format(R"(mkdir -p out; rm -f log
    TEGULA_TRANSPORT={} {} sh -c 'echo $$ > pid.$PMIX_RANK$PMI_RANK; exec tegula svd a.mtx --u out/u.npy --progress' 2>log &
    until grep -qs 'svd: band' log; do sleep 0.05; done
    kill -KILL $(cat pid.2); wait $! || echo failed; ls -A out)",
                                            transport, mpirun));
    EXPECT_EQ(outcome.status, 0) << "it hung on " << transport;
    EXPECT_THAT(outcome.out, testing::EndsWith("failed\n"));
  }
}

TEST_F(OnRanks, EveryRankExitsWithTheSameStatus) {
  put("zero.mtx", "%%MatrixMarket matrix coordinate real general\n20 20 0\n");
  put("huge.mtx", "%%MatrixMarket matrix coordinate real general\n10000000 10000000 1\n1 1 1.0\n");
  expect_failure_everywhere("solve zero.mtx zero.mtx --tile 4", 1, "singular");
  expect_failure_everywhere("qr --fast", 2, "--help");
  expect_failure_everywhere("qr missing.mtx", 2, "missing.mtx");
  expect_failure_everywhere("qr zero.mtx --r nowhere/r.npy", 2, "nowhere/r.npy");
  expect_failure_everywhere("qr huge.mtx", 3, "memory");
}

}  // namespace
}  // namespace tegula::test
