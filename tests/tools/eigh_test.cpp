#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
using EighCommand = CommandLine;

/// Its values are -25 and 50, and its vectors (0.8, -0.6) and (0.6, 0.8).
constexpr auto symmetric_matrix = "2.0 36.0\n36.0 23.0\n";

TEST_F(EighCommand, PrintsTheValuesUnlessAnOutputIsNamed) {
  put("a.txt", symmetric_matrix);
  EXPECT_THAT(numbers(output_of("tegula eigh a.txt")), are_near({-25, 50}));
  EXPECT_EQ(output_of("tegula eigh a.txt --vectors x.csv"), "");
  EXPECT_THAT(moduli(get("x.csv")), are_near({0.8, 0.6, 0.6, 0.8}));
}

TEST_F(EighCommand, AComplexBPromotesAAndTheValuesStayARealVector) {
  put("a.npy", npy<float>("<f4", "(2, 2)", {1, 0, 0, 1}));
  put("b.npy", npy<std::complex<float>>("<c8", "(2, 2)", {2, {0, 1}, {0, -1}, 2}));
  const auto summary = json_of("tegula eigh a.npy --b b.npy --values w.npy --check");
  EXPECT_EQ(summary.at("type"), "c64");
  expect_accurate(summary, 2);
  EXPECT_THAT(get("w.npy"), testing::AllOf(HasSubstr("'descr': '<f4'"), HasSubstr("'shape': (2,)")));
  EXPECT_THAT(numbers(output_of("tegula eigh a.npy --b b.npy")), are_near({1.0 / 3, 1}, 1e-6));
}

TEST_F(EighCommand, SelectsByIndexOrByValueAndMayFindNothing) {
  put("a.txt", symmetric_matrix);
  EXPECT_THAT(numbers(output_of("tegula eigh a.txt --index 1:2")), are_near({50}));
  EXPECT_THAT(numbers(output_of("tegula eigh a.txt --range -inf:0")), are_near({-25}));
  const auto summary = json_of("tegula eigh a.txt --range -1:1 --values w.npy --vectors x.npy --check");
  EXPECT_EQ(summary.at("count"), 0);
  EXPECT_EQ(summary.at("first"), 1);
  expect_accurate(summary, 2);
  EXPECT_THAT(get("w.npy"), HasSubstr("'shape': (0,)"));
  EXPECT_THAT(get("x.npy"), HasSubstr("'shape': (2, 0)"));
}

TEST_F(EighCommand, JsonGivesTheStages) {
  put("a.txt", min_matrix(40, 40));
  const auto summary = json_of("tegula eigh a.txt --method two-stage --placement host --tile 8");
  EXPECT_EQ(summary.at("routine"), "eigh");
  EXPECT_EQ(summary.at("count"), 40);
  EXPECT_GT(summary.at("stages").size(), 1U);
  for (const auto& seconds : summary.at("stages")) EXPECT_LE(seconds, summary.at("seconds"));
}

TEST_F(EighCommand, RefusesTrianglesThatDifferUnlessOneIsNamed) {
  put("a.txt", "2.0 36.0\n0.0 23.0\n");
  expect_failure("tegula eigh a.txt", 2, "--uplo");
  EXPECT_THAT(numbers(output_of("tegula eigh a.txt --uplo lower")), are_near({2, 23}));
}

TEST_F(EighCommand, CheckReadsOnlyTheTriangleThatIsNamed) {
  put("a.npy", npy<std::complex<double>>("<c16", "(2, 2)", {{2, 7}, {1, 1}, std::nan(""), 3}));
  EXPECT_THAT(numbers(output_of("tegula eigh a.npy --uplo upper")), are_near({1, 4}));
  expect_accurate(json_of("tegula eigh a.npy --uplo upper --check"), 2);
  expect_accurate(json_of("tegula eigh a.npy --b a.npy --uplo upper --check"), 2);
}

TEST_F(EighCommand, CheckWorksNearOverflowAndInUnevenUnits) {
  put("large.txt", "1.1e308 0.9e308\n0.9e308 -1.3e308\n");
  put("a.txt", "1.1e280 0.9\n0.9 -1.3e-280\n");
  put("b.txt", "2.3e300 0.7e20\n0.7e20 1.9e-260\n");
  for (const char* input : {"large.txt", "a.txt --b b.txt"}) {
    const auto summary = json_of(fmt::format("tegula eigh {} --check", input));
    expect_accurate(summary, 2);
    EXPECT_GT(summary.at("residuals").at("residual").get<double>(), 0) << input;
  }
}

TEST_F(EighCommand, CheckReportsDigitsLostToSubnormals) {
  put("a.txt", "1e-322 1e-322\n1e-322 0.0\n");
  EXPECT_THAT(output_of("tegula eigh a.txt --check"), testing::ContainsRegex("residual ratio [^\n]*INACCURATE"));
}

}  // namespace
}  // namespace tegula::test
