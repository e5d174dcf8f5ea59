#include <cmath>
#include <complex>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class BatchCommand : public CommandLine {
 protected:
  void SetUp() override {
    CommandLine::SetUp();
    put("a.npy", npy<double>("<f8", "(3, 2, 2)", {2, 1, 1, 2, 4, 0, 0, -5, 0, 3, 3, 0}));
  }
};

TEST_F(BatchCommand, GivesARowOfValuesForEachMatrix) {
  EXPECT_EQ(output_of("tegula eigh a.npy --index 1:2"), "3\n4\n3\n");
  EXPECT_THAT(numbers(output_of("tegula svd a.npy")), are_near({3, 1, 5, 4, 3, 3}));
  const auto summary = json_of("tegula eigh a.npy --values w.npy --vectors x.npy --method jacobi --check");
  expect_accurate(summary, 2);
  EXPECT_EQ(summary.at("batch"), 3);
  EXPECT_EQ(summary.at("sweeps"), 1);
  EXPECT_EQ(summary.at("failures"), nlohmann::json::object());
  EXPECT_THAT(get("w.npy"), HasSubstr("'shape': (3, 2)"));
  EXPECT_THAT(get("x.npy"), HasSubstr("'shape': (3, 2, 2)"));
}

TEST_F(BatchCommand, FactorsAnyShapeAndType) {
  put("c.npy", npy<std::complex<float>>("<c8", "(2, 3, 2)", {1, {0, 2}, 3, {4, -1}, 5, 7, 0, 1, {2, 2}, 0, 9, 1}));
  for (const char* command : {"svd c.npy --full --u u.npy", "svd c.npy --largest 1", "qr c.npy --full --r r.npy"}) {
    const auto summary = json_of(std::string("tegula ") + command + " --check");
    expect_accurate(summary, 2);
    EXPECT_GT(summary.at("residuals").at("orthogonality").get<double>(), 0);
  }
  EXPECT_THAT(get("u.npy"), AllOf(HasSubstr("'<c8'"), HasSubstr("'shape': (2, 3, 3)")));
  EXPECT_THAT(get("r.npy"), HasSubstr("'shape': (2, 3, 2)"));
  expect_accurate(json_of("tegula solve c.npy c.npy --check"), 1);
  const double root = std::sqrt(5.0);
  EXPECT_THAT(moduli(output_of("tegula qr a.npy")), are_near({root, 4 / root, 0, 3 / root, 4, 0, 0, 5, 3, 0, 0, 3}));
}

TEST_F(BatchCommand, SolvesForVectorsOrMatrices) {
  put("b.csv", "4.0,5.0\n4.0,5.0\n3.0,6.0\n");
  EXPECT_THAT(numbers(output_of("tegula solve a.npy b.csv")), are_near({1, 2, 1, -1, 2, 1}));
  put("b.npy", npy<double>("<f8", "(3, 2, 2)", {2, 3, 1, 3, 4, 4, 0, -5, 0, 3, 3, 3}));
  EXPECT_THAT(numbers(output_of("tegula solve a.npy b.npy")), are_near({1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1}));
}

TEST_F(BatchCommand, BoundsTheErrorOfASolveAndChecksItsLightRows) {
  const auto put_weighted = [&](double w) {
    put("w.npy", npy<double>("<f8", "(1, 4, 3)", {0, 2, 1, w, w, 0, w, 0, w, 0, 1, 1}));
    put("b.npy", npy<double>("<f8", "(1, 4)", {7, 3 * w, 4 * w, 5}));
  };
  put_weighted(1e15);
  EXPECT_THAT(numbers(output_of("tegula solve w.npy b.npy")), are_near({1, 2, 3}));
  const auto summary = json_of("tegula solve w.npy b.npy --check");
  expect_accurate(summary, 1);
  EXPECT_THAT(summary.at("error_bound").get<double>(), AllOf(testing::Gt(0), testing::Lt(1e-15)));
  EXPECT_LT(summary.at("backward_error").get<double>(), 1e-15);

  put_weighted(1e10);
  const auto rough = json_of("tegula solve w.npy b.npy --no-refine --check");
  EXPECT_GT(rough.at("residuals").at("optimality").get<double>(), 1000);
  EXPECT_GT(rough.at("backward_error").get<double>(), 1e-12);
  EXPECT_THAT(numbers(output_of("tegula solve w.npy b.npy --no-refine")),
              are_near({1, 2, 3}, 3 * rough.at("error_bound").get<double>()));
}

TEST_F(BatchCommand, WritesTheRestListsTheFailuresAndGivesOne) {
  put("bad.npy", npy<double>("<f8", "(4, 2, 2)", {NAN, 0, 0, 1, 2, 0, 0, 1, 0, 1, 2, 0, 2, 1, 1, 2}));
  const Outcome outcome = run("tegula eigh bad.npy --values w.csv --max-sweeps 0 --check --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("3 of 4"), HasSubstr("input: 0\n"), HasSubstr("not converged: 3")));
  const auto summary = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(summary.at("failures"),
            (nlohmann::json{{"not_finite", {0}}, {"not_hermitian", {2}}, {"not_converged", {3}}}));
  expect_accurate(summary, 2);
  EXPECT_EQ(get("w.csv"), "nan,nan\n1.0,2.0\nnan,nan\n2.0,2.0\n");
}

TEST_F(BatchCommand, TakesEmptyBatchesAndMatrices) {
  for (const std::string shape : {"(0, 2, 2)", "(2, 0, 0)"}) {
    put("e.npy", npy<float>("<f4", shape, {}));
    for (const char* command : {"qr e.npy", "solve e.npy e.npy", "svd e.npy", "eigh e.npy --vectors x.npy"})
      EXPECT_EQ(run(std::string("tegula ") + command + " --check").status, 0) << command;
    EXPECT_THAT(get("x.npy"), HasSubstr(shape));
  }
}

TEST_F(BatchCommand, RefusesWhatIsNotForABatch) {
  put("b.txt", min_matrix(2, 2));
  expect_failure("tegula eigh a.npy --b a.npy", 2, "--b is not for a batch");
  expect_failure("tegula eigh a.npy --range 0:1", 2, "range of indices");
  expect_failure("tegula qr a.npy --perm p.txt", 2, "--perm");
  expect_failure("tegula svd a.npy --u u.npy --vh vh.csv", 2, "vh.csv: only .npy");
  EXPECT_FALSE(exists("u.npy"));
  expect_failure("tegula solve a.npy b.txt", 2, "b.txt must be 3 x 2 x k");
  expect_failure("tegula solve b.txt a.npy", 2, "a batch and not a matrix");
}

}  // namespace
}  // namespace tegula::test
