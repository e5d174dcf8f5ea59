#include <complex>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
using SvdCommand = CommandLine;

/// Its values are 10 and 5, with the left vectors (0.6, 0.8, 0) and (0, 0, 1).
constexpr auto tall_matrix = "0.0 6.0\n0.0 8.0\n5.0 0.0\n";

TEST_F(SvdCommand, PrintsTheValuesUnlessAnOutputIsNamed) {
  put("a.txt", tall_matrix);
  EXPECT_THAT(numbers(output_of("tegula svd a.txt")), are_near({10, 5}));
  EXPECT_EQ(output_of("tegula svd a.txt --u u.csv --vh vh.csv"), "");
  EXPECT_THAT(moduli(get("u.csv")), are_near({0.6, 0, 0.8, 0, 0, 1}));
  EXPECT_THAT(moduli(get("vh.csv")), are_near({0, 1, 1, 0}));
}

TEST_F(SvdCommand, WritesFullBasesOrOnlyTheLargest) {
  put("a.npy", npy<std::complex<float>>("<c8", "(2, 3)", {1, {0, 2}, 3, {4, -1}, 5, 7}));
  const auto full = json_of("tegula svd a.npy --full --vh vh.npy --values s.npy --check");
  expect_accurate(full, 2);
  EXPECT_GT(full.at("residuals").at("reconstruction").get<double>(), 0);
  EXPECT_THAT(get("vh.npy"), HasSubstr("'shape': (3, 3)"));
  EXPECT_THAT(get("s.npy"), testing::AllOf(HasSubstr("'descr': '<f4'"), HasSubstr("'shape': (2,)")));

  const auto one = json_of("tegula svd a.npy --largest 1 --u u.npy --check --method two-stage --placement host");
  expect_accurate(one, 2);
  EXPECT_EQ(one.at("count"), 1);
  EXPECT_TRUE(one.at("stages").contains("chase"));
  EXPECT_THAT(get("u.npy"), HasSubstr("'shape': (2, 1)"));
  expect_failure("tegula svd a.npy --largest 3", 2, "from 0 to 2");
  expect_failure("tegula svd a.npy --largest 1 --full", 2, "excludes");
}

TEST_F(SvdCommand, JacobiKeepsTheDigitsOfASmallValueOrSaysThatItRanOutOfSweeps) {
  put("a.txt", "3e-40 0.0 0.0\n4e-40 1.0 1.0\n0.0 0.0 1.0\n");
  EXPECT_NEAR(numbers(output_of("tegula svd a.txt --method jacobi")).back(), 3e-40, 1e-54);
  EXPECT_GT(json_of("tegula svd a.txt --relative-tolerance 1e-9 --absolute-tolerance 1e-50").at("sweeps"), 0);
  expect_failure("tegula svd a.txt --max-sweeps 0", 1, "did not converge");
}

TEST_F(SvdCommand, CheckReportsDigitsLostToSubnormals) {
  put("a.txt", "1e-322 1e-322\n1e-322 0.0\n");
  EXPECT_THAT(output_of("tegula svd a.txt --check"), testing::ContainsRegex("reconstruction ratio [^\n]*INACCURATE"));
}

TEST_F(SvdCommand, SolvesASingularSystemForTheLeastNorm) {
  put("a.txt", "1.0 2.0 3.0\n4.0 5.0 6.0\n7.0 8.0 9.0\n");
  put("b.txt", "6.0\n15.0\n24.0\n");
  const auto summary = json_of("tegula solve a.txt b.txt --method svd -o x.txt --check");
  EXPECT_EQ(summary.at("method"), "svd");
  EXPECT_EQ(summary.at("rank"), 2);
  expect_accurate(summary, 2);
  EXPECT_THAT(numbers(get("x.txt")), are_near({1, 1, 1}));
}

}  // namespace
}  // namespace tegula::test
