#include <lapacke.h>

#include <fstream>
#include <random>
#include <sstream>

#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

const std::filesystem::path data = TEGULA_DATA_DIR;

class RealData : public testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(data)) GTEST_SKIP() << "there is no " << data;
  }
};

/// One of NIST's Statistical Reference Datasets.
struct Regression {
  std::vector<double> certified;
  std::vector<std::vector<double>> observations;  ///< y first.

  explicit Regression(const std::string& name) {
    std::ifstream file(data / (name + ".dat"));
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
      std::istringstream words(line);
      if (number >= 61) {
        std::vector<double> row{std::istream_iterator<double>(words), {}};
        if (!row.empty()) observations.push_back(std::move(row));
      } else if (std::string label; words >> label && label == "B" + std::to_string(certified.size())) {
        words >> certified.emplace_back();
      }
    }
  }

  [[nodiscard]] double at(Index i, Index j) const {
    return observations[static_cast<std::size_t>(i)][static_cast<std::size_t>(j)];
  }

  /// With one predictor the model is a polynomial in it, and otherwise linear in all of them.
  [[nodiscard]] Dense design() const {
    return {std::ssize(observations), std::ssize(certified), [&](Index i, Index j) {
              return observations[0].size() == 2 || j == 0 ? std::pow(at(i, 1), static_cast<double>(j)) : at(i, j);
            }};
  }

  [[nodiscard]] Dense response() const {
    return {std::ssize(observations), 1, [&](Index i, Index) { return at(i, 0); }};
  }

  /// The correct digits of the worst coefficient, of the 15 that are certified.
  [[nodiscard]] double digits(const std::vector<double>& x) const {
    double worst = 1e-15;
    for (std::size_t k = 0; k < certified.size(); ++k) worst = std::max(worst, std::abs((x[k] / certified[k]) - 1));
    return -std::log10(worst);
  }
};

// The digits of any one run are partly luck, so both solvers get the rows in several orders, and their means are
// compared.
TEST_F(RealData, RegressionsAreAsAccurateAsLapacks) {
  for (const std::string name : {"Longley", "Norris", "Pontius", "Wampler1"}) {
    Regression problem(name);
    constexpr int orders = 48;
    std::mt19937 engine(1);
    double lead = 0;
    for (int order = 0; order < orders; ++order) {
      std::ranges::shuffle(problem.observations, engine);
      const Dense a = problem.design();
      auto factors = array_of<double>(a);
      auto reference = array_of<double>(problem.response());
      const auto m = static_cast<int>(a.rows);
      EXPECT_EQ(
          LAPACKE_dgels(LAPACK_COL_MAJOR, 'N', m, static_cast<int>(a.cols), 1, factors.data(), m, reference.data(), m),
          0);
      const Distribution tiles = order % 2 == 0 ? Distribution{} : small_tiles(4);
      const double digits =
          problem.digits(gather(solve(matrix_of<double>(a, tiles), matrix_of<double>(problem.response())).x()));
      EXPECT_GT(digits, 8.5) << name;
      lead += (digits - problem.digits(reference)) / orders;
    }
    EXPECT_GT(lead, -0.5) << name;
    RecordProperty(name + "_digits_ahead", std::to_string(lead));
  }
}

TEST_F(RealData, SurveyingProblemsMatchLapack) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  for (const std::string name : {"illc1033", "well1850"}) {
    const auto a = read<double>(ctx(), data / (name + ".mtx"));
    const auto b = read<double>(ctx(), data / (name + "_rhs1.mtx"));
    const auto s = solve(a, b);
    const Dense x = dense_of(s.x());
    const Dense dense = dense_of(a);
    const Dense rhs = dense_of(b);
    expect_solution(Type::f64, dense, rhs, x);
    if (ctx().rank() != 0) continue;
    const Values sigma = lapack_singular_values(dense);
    const Dense expected = lapack_solution(dense, rhs);
    EXPECT_LT(norm1(x - expected) / norm1(expected), epsilon(Type::f64) * sigma.front() / sigma.back()) << name;
  }
}

TEST_F(RealData, AMagnetohydrodynamicsMatrixInUnevenUnitsSolves) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const auto a = read<Wide>(ctx(), data / "mhd1280b.mtx");
  const Dense dense = dense_of(a);
  const Dense b = noise(Type::c128, a.rows(), 1);
  const auto s = solve(a, matrix_of<Wide>(b, {}));
  EXPECT_EQ(s.report().method, "cholesky");
  EXPECT_EQ(s.rank(), 1280);
  expect_solution(Type::c128, dense, b, dense_of(s.x()));
}

TEST_F(RealData, AMagnetohydrodynamicsMatrixHasSoundEigenpairs) {
  if (ctx().gpus() > 0 || ctx().ranks() > 2) GTEST_SKIP() << "too long where workers share cores";
  const auto a = read<Wide>(ctx(), data / "mhd1280b.mtx");
  const auto e = eigh(a, {.check_hermitian = true});
  const Dense dense = dense_of(a);
  const Dense x = dense_of(e.vectors());
  if (ctx().rank() == 0) expect_eigenpairs(Type::c128, dense, values_of(e), x);
}

TEST_F(RealData, SurveyingMatrixHasASoundSvd) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const auto a = read<double>(ctx(), data / "illc1033.mtx");
  const auto d = svd(a);
  const Dense dense = dense_of(a);
  expect_triplets(Type::f64, dense, values_of(d), dense_of(d.u()), dense_of(d.vh()));
  if (ctx().rank() == 0) expect_values(Type::f64, values_of(d), lapack_singular_values(dense), a.rows());
}

}  // namespace
}  // namespace tegula::test
