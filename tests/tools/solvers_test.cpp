// Krylov's method, a nearly singular B, the inertia, and the commands polar, function and pivoted-cholesky.
#include <cmath>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
using Solvers = CommandLine;

TEST_F(Solvers, KrylovTakesAToleranceAndTheLastVectors) {
  put("a.txt", min_matrix(200, 200));
  const auto cold = json_of("tegula eigh a.txt --index 197:200 --method krylov --vectors x.npy --check");
  const auto warm = json_of("tegula eigh a.txt --index 197:200 --method krylov --start x.npy --check");
  const auto rough = json_of("tegula svd a.txt --largest 3 --method krylov --tolerance 1e-4 --vh vh.npy --check");
  for (const auto& summary : {cold, warm, rough}) {
    EXPECT_EQ(summary.at("method"), "krylov");
    expect_accurate(summary, 2);
  }
  EXPECT_LT(warm.at("krylov_steps"), cold.at("krylov_steps"));
  EXPECT_THAT(numbers(output_of("tegula svd a.txt --largest 1 --method krylov --start vh.npy")),
              are_near({0.25 / std::pow(std::sin(std::acos(-1.0) / 802), 2)}, 1e-9));
  expect_failure("tegula svd a.txt --largest 3 --start x.npy", 2, "start is 200 x 3, but must be");
  expect_failure("tegula eigh a.txt --tolerance 1e-3", 2, "only for --index or --largest");
}

TEST_F(Solvers, ASingularBNeedsAToleranceAndThenSaysWhatRemains) {
  put("a.txt", "3 3 0\n3 3 0\n0 0 20\n");
  put("b.txt", "1 1 0\n1 1 0\n0 0 4\n");
  expect_failure("tegula eigh a.txt --b b.txt", 1, "--b-tolerance");
  const Outcome outcome = run("tegula eigh a.txt --b b.txt --b-tolerance 1e-8");
  EXPECT_THAT(numbers(outcome.out), are_near({3, 5}));
  EXPECT_THAT(outcome.err, HasSubstr("2 pairs remain"));
  const auto summary = json_of("tegula eigh b.txt --b a.txt --b-tolerance 1e-8 --check");
  EXPECT_EQ(summary.at("pairs"), 2);
  expect_accurate(summary, 2);
  expect_failure("tegula eigh a.txt --b-tolerance 1e-8", 2, "only for a problem with --b");
}

TEST_F(Solvers, LdlGivesTheInertia) {
  put("a.txt", "1e18 0 1\n0 1e18 1\n1 1 0\n");
  put("b.txt", "1\n1\n1\n");
  const auto summary = json_of("tegula solve a.txt b.txt --method ldl --check");
  EXPECT_EQ(summary.at("method"), "ldl");
  EXPECT_EQ(summary.at("inertia"), nlohmann::json({2, 1, 0}));
  expect_accurate(summary, 3);
  put("a.txt", "1 1 0\n1 1 0\n0 0 -1\n");
  expect_failure("tegula solve a.txt b.txt --method ldl", 1, "1 positive, 1 negative and 1 zero");
  EXPECT_EQ(json_of("tegula plan ldl 4000 --ranks 4").at("method"), "ldl");
}

TEST_F(Solvers, PolarFindsTheNearestRotation) {
  put("a.txt", "0 -3\n2 0\n");
  EXPECT_THAT(numbers(output_of("tegula polar a.txt")), are_near({0, -1, 1, 0}));
  expect_accurate(json_of("tegula polar a.txt --side left --h h.csv --check"), 2);
  EXPECT_THAT(numbers(get("h.csv")), are_near({3, 0, 0, 2}));
  put("wide.txt", min_matrix(3, 5));
  expect_accurate(json_of("tegula polar wide.txt --check"), 2);
  put("row.txt", min_matrix(2, 60));
  expect_accurate(json_of("tegula polar row.txt --check"), 2);
}

TEST_F(Solvers, FunctionNeedsAHermitianMatrixInItsDomain) {
  put("a.txt", "5 4\n4 5\n");
  EXPECT_THAT(numbers(output_of("tegula function sqrt a.txt")), are_near({2, 1, 1, 2}));
  EXPECT_THAT(numbers(output_of("tegula function inverse-sqrt a.txt")),
              are_near({2.0 / 3, -1.0 / 3, -1.0 / 3, 2.0 / 3}));
  put("a.txt", "0 7\n1 0\n");
  expect_failure("tegula function exp a.txt", 2, "--uplo");
  EXPECT_THAT(numbers(output_of("tegula function exp a.txt --uplo lower")),
              are_near({std::cosh(1), std::sinh(1), std::sinh(1), std::cosh(1)}));
  expect_failure("tegula function log a.txt --uplo lower", 1, "not finite at eigenvalue 0");
}

TEST_F(Solvers, PivotedCholeskyGivesThePivots) {
  put("a.txt", "1 0 2\n0 0 0\n2 0 4\n");
  EXPECT_EQ(output_of("tegula pivoted-cholesky a.txt --rank-tolerance 1e-6"), "2\n");
  const auto summary = json_of("tegula pivoted-cholesky a.txt --l l.csv --perm p.csv --check");
  EXPECT_EQ(summary.at("rank"), 1);
  expect_accurate(summary, 1);
  put("a.txt", "1 2\n2 1\n");
  expect_failure("tegula pivoted-cholesky a.txt", 1, "not positive semidefinite");
}

}  // namespace
}  // namespace tegula::test
