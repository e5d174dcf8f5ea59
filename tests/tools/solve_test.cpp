#include <fmt/format.h>

#include <complex>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
using SolveCommand = CommandLine;

TEST_F(SolveCommand, FitsTheShippedProblemAndSaysWhatItSkipped) {
  const Outcome outcome = run(R"(tegula solve "$EXAMPLES/throw_times.csv" "$EXAMPLES/throw_heights.csv" --check)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(numbers(outcome.out), are_near({2, 12, -4.9}));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("# optimality ratio .*accurate: under 30"));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("note: .*throw_times.csv: .*header"));
}

TEST_F(SolveCommand, ReachesLapacksSolutionOfIllc1033) {
  if (!has_real_files()) GTEST_SKIP() << "There is no folder of real matrices.";
  EXPECT_EQ(solve_illc1033("tegula").at("bytes_sent"), 0);
}

TEST_F(SolveCommand, SolvesMhd1280b) {
  if (!has_real_files()) GTEST_SKIP() << "There is no folder of real matrices.";
  put("b.txt", min_matrix(1280, 1));
  const auto summary = json_of(R"(tegula solve "$DATA/mhd1280b.mtx" b.txt --check)");
  EXPECT_EQ(summary.at("method"), "cholesky");
  EXPECT_EQ(summary.at("type"), "c128");
  EXPECT_EQ(summary.at("rank"), 1280);
  expect_accurate(summary, 3);
}

TEST_F(SolveCommand, SolvesASquareSystemForEachColumnByEveryMethod) {
  put("a.txt", "2.0 1.0\n1.0 3.0\n");
  put("b.txt", "4.0 1.0\n7.0 -2.0\n");
  for (const std::string method : {"lu", "cholesky", "qr", "pivoted", "mixed"}) {
    SCOPED_TRACE(method);
    const auto summary = json_of("tegula solve a.txt b.txt -o x.csv --check --method " + method);
    EXPECT_THAT(summary.at("method").get<std::string>(), HasSubstr(method));
    EXPECT_TRUE(summary.contains("refinements") || method != "mixed");
    EXPECT_LT(summary.at("error_bound").get<double>(), 1e-15);
    EXPECT_LT(summary.at("backward_error").get<double>(), 1e-15);
    EXPECT_FALSE(summary.contains("fallback"));
    EXPECT_THAT(numbers(get("x.csv")), are_near({1, 1, 2, -1}));
    EXPECT_EQ(summary.at("routine"), "solve");
    EXPECT_EQ(summary.at("rank"), 2);
    EXPECT_THAT(summary.at("rcond").get<double>(), testing::AllOf(testing::Gt(0.1), testing::Le(1)));
    EXPECT_LT(summary.at("residuals").at("residual").get<double>(), 30);
  }
}

TEST_F(SolveCommand, SaysThatItFellBack) {
  put("a.txt", "1.0 2.0\n1.0 2.0000000001\n");  // Singular in single precision.
  const Outcome outcome = run("tegula solve a.txt a.txt --method mixed --json --check");
  const auto summary = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(summary.at("method"), "lu");
  EXPECT_EQ(outcome.err, fmt::format("tegula: note: fell back to lu: {}\n", summary.at("fallback").get<std::string>()));
  expect_accurate(summary, 3);
}

TEST_F(SolveCommand, GivesTheSolutionOfLeastNormForARankDeficientMatrixAndSaysSo) {
  put("a.txt", "1.0 1.0 2.0\n1.0 -1.0 0.0\n1.0 1.0 2.0\n1.0 -1.0 0.0\n1.0 1.0 2.0\n1.0 -1.0 0.0\n");
  put("b.txt", "1.0\n0.0\n0.0\n0.0\n0.0\n0.0\n");
  const Outcome outcome = run("tegula solve a.txt b.txt --check");
  EXPECT_THAT(numbers(outcome.out), are_near({1.0 / 18, 1.0 / 18, 1.0 / 9}));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("method pivoted.*# rank 2.*# optimality .*accurate: under 30"));
  EXPECT_THAT(outcome.err, HasSubstr("note: A has rank 2, not 3"));
}

TEST_F(SolveCommand, TheRankToleranceDropsSmallSingularValuesAndTheCheckAllowsForIt) {
  put("a.txt", "1.0 1.0\n1.0 1.000001\n");
  put("b.txt", "1.0\n3.0\n");
  const auto summary = json_of("tegula solve a.txt b.txt -o x.txt --method pivoted --rank-tolerance 1e-4 --check");
  EXPECT_EQ(summary.at("rank"), 1);
  EXPECT_THAT(numbers(get("x.txt")), are_near({1, 1}, 1e-5));
  EXPECT_LT(summary.at("residuals").at("optimality").get<double>(), 30);
}

TEST_F(SolveCommand, GivesTheSolutionOfLeastNormForAWideMatrix) {
  put("a.txt", "3.0 4.0\n");
  put("b.txt", "25.0\n");
  EXPECT_THAT(numbers(output_of("tegula solve a.txt b.txt")), are_near({3, 4}));
}

TEST_F(SolveCommand, ComputesInTheCommonTypeOfItsInputs) {
  put("f32.npy", npy<float>("<f4", "(1, 1)", {2}));
  put("f64.npy", npy<double>("<f8", "(1, 1)", {2}));
  put("c64.npy", npy<std::complex<float>>("<c8", "(1, 1)", {{1, -3}}));
  EXPECT_EQ(json_of("tegula solve f32.npy f32.npy").at("type"), "f32");
  EXPECT_EQ(json_of("tegula solve f32.npy f64.npy").at("type"), "f64");
  EXPECT_EQ(json_of("tegula solve f32.npy c64.npy").at("type"), "c64");
  EXPECT_EQ(json_of("tegula solve c64.npy f64.npy").at("type"), "c128");
  EXPECT_THAT(numbers(output_of("tegula solve f64.npy c64.npy")), are_near({0.5, -1.5}));
}

TEST_F(SolveCommand, AVectorGivesAVectorAndAMatrixAMatrix) {
  put("a.txt", "2.0 1.0\n1.0 3.0\n");
  put("column.txt", "4.0\n7.0\n");
  put("vector.npy", npy<double>("<f8", "(2,)", {4, 7}));
  put("matrix.npy", npy<double>("<f8", "(2, 1)", {4, 7}));
  const auto result_for = [&](const char* b) {
    return output_of(fmt::format("tegula solve a.txt {} -o x.npy && cat x.npy", b));
  };
  EXPECT_THAT(result_for("column.txt"), HasSubstr("'shape': (2,)"));
  EXPECT_THAT(result_for("vector.npy"), HasSubstr("'shape': (2,)"));
  EXPECT_THAT(result_for("matrix.npy"), HasSubstr("'shape': (2, 1)"));
  ASSERT_EQ(run("gzip column.txt matrix.npy").status, 0);
  EXPECT_THAT(result_for("column.txt.gz"), HasSubstr("'shape': (2,)"));
  EXPECT_THAT(result_for("matrix.npy.gz"), HasSubstr("'shape': (2, 1)"));
}

TEST_F(SolveCommand, CheckWorksWhereUnscaledProductsWouldOverflowOrVanish) {
  for (const char* exponent : {"300", "-300"}) {
    put("a.txt", fmt::format("1.1e{0} 0.3e{0}\n0.7e{0} 2.3e{0}\n1.9e{0} 1.3e{0}\n", exponent));
    put("b.txt", fmt::format("1.0e{0}\n-2.0e{0}\n0.3e{0}\n", exponent));
    const auto summary = json_of("tegula solve a.txt b.txt --check");
    expect_accurate(summary, 3);
    EXPECT_GT(summary.at("residuals").at("optimality").get<double>(), 0) << exponent;
  }
}

TEST_F(SolveCommand, CheckPassesRowsAndColumnsInVeryDifferentUnits) {
  put("a.txt", "2.1e100 1.3 0.7e-80\n1.1e40 3.1e-60 -0.3e-140\n0.9e170 -1.7e70 4.3e-10\n");
  put("b.txt", "1.3\n0.7e-60\n1.9e70\n");
  const auto summary = json_of("tegula solve a.txt b.txt --check");
  EXPECT_EQ(summary.at("rank"), 3);
  expect_accurate(summary, 3);
}

TEST_F(SolveCommand, CheckSeesAnErrorInASmallUnknown) {
  // The second unknown is 1e-320 / 3, of which a subnormal keeps three digits.
  put("a.txt", "1.0 3e300\n1.0 -3e300\n");
  put("b.txt", "2e-20\n0.0\n");
  EXPECT_THAT(output_of("tegula solve a.txt b.txt --check"), testing::ContainsRegex("residual .*INACCURATE"));
}

// Each of these has a residual that is small in norm.
TEST_F(SolveCommand, CheckFailsWhatOnlyRefinementGetsRight) {
  put("a.txt", "1.0 1e-15\n0.0 1.0\n");
  put("b.txt", "2.0\n1e15\n");
  put("weighted.txt", "0.0 1e-14\n1.1 0.0\n1.3 0.0\n");
  put("c.txt", "1e-14\n1.0\n1.0\n");
  for (const std::string command :
       {"tegula solve a.txt b.txt --method cholesky --check", "tegula solve weighted.txt c.txt --check"}) {
    EXPECT_THAT(output_of(command + " --no-refine"), HasSubstr("INACCURATE"));
    EXPECT_THAT(output_of(command), testing::AllOf(HasSubstr("# error bound"), testing::Not(HasSubstr("INACCURATE"))));
  }
}

TEST_F(SolveCommand, CheckPassesAZeroRightHandSide) {
  put("a.txt", min_matrix(3, 2));
  put("b.txt", "0.0\n0.0\n0.0\n");
  EXPECT_EQ(json_of("tegula solve a.txt b.txt --check").at("residuals").at("optimality"), 0);
}

}  // namespace
}  // namespace tegula::test
