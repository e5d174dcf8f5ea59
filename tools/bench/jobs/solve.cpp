// The jobs solve and mixed, with one right-hand side. Tegula's b and x lie on the host, wherever A does.

#include "jobs/solve.hpp"

#include <limits>
#include <optional>

#include <fmt/format.h>
#include <tegula/solve.hpp>

#include "cusolver.hpp"
#include "jobs/jobs.hpp"
#include "jobs/lu.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

template <tg::Scalar T>
class TegulaSolve final : public OperandTrial {
 public:
  TegulaSolve(const Problem& source, const std::optional<tg::Distribution>& distribution, tg::SolveMethod method)
      : OperandTrial(source, distribution), options_(as_asked(source, tg::SolveOptions{.method = method})) {}

  void run() override { info_ = tg::solve_into(column(x_), tg::overwrite(a.view<T>()), column(b_), options_); }

  /// Refinement has to make up for TF32, and a fallback's time is not that of `mixed`.
  double error() override {
    const double residual = solution_error(problem, x_.values());
    if (!mixed()) return allow_for_tf32(residual, problem, info_.report());
    return info_.fallback().empty() ? residual : std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] std::optional<tg::Report> report() const override { return info_.report(); }

  [[nodiscard]] std::string remark() const override {
    if (!info_.fallback().empty()) return "fell back: " + info_.fallback();
    return mixed() ? fmt::format("refinements {}", info_.refinements()) : "";
  }

 private:
  [[nodiscard]] bool mixed() const { return options_.method == tg::SolveMethod::mixed; }

  tg::View<T> column(Buffer& entries) { return tg::view(problem.platform.context, entries.as<T>(), entries.size(), 1); }

  tg::SolveOptions options_;
  Buffer b_ = right_hand_side(problem);
  Buffer x_{type, n};
  tg::SolveInfo info_{{}, {}};
};

/// The peers use LU on a square matrix.
std::vector<Contender> solvers(const Problem& problem, tg::SolveMethod method) {
  const Platform& platform = problem.platform;
  const auto ours = [&problem, method]<class T>(T, const auto& distribution) {
    return std::make_unique<TegulaSolve<T>>(problem, distribution, method);
  };
  std::vector all{tegula_contender(problem, "solve", ours)};
  if (problem.shape.rows != problem.shape.cols) {
    add_lapack_least_squares(all, problem);
    if (platform.has_scalapack()) all.push_back(scalapack_least_squares(problem));
    return all;
  }
  add_lapack_square_solve(all, problem);
  if (platform.has_scalapack()) all.push_back(scalapack_square_solve(problem));
  if constexpr (with_cusolver) {
    if (platform.on_device()) all.push_back(cusolver_square_solve(problem));
  }
  return all;
}

std::vector<Contender> mixed_solvers(const Problem& problem) {
  if (problem.type != Type::f64 && problem.type != Type::c128)
    throw tg::InvalidArgument(fmt::format("mixed needs f64 or c128, not {}", tg::name(problem.type)));
  std::vector all = solvers(problem, tg::SolveMethod::mixed);
  add_lapack_mixed_solve(all, problem);
  return all;
}

double solve_flops(double m, double n) {
  return m == n ? lu_flops(n, n) + (2 * n * n) : (2 * n * n * (m - (n / 3))) + (4 * m * n) - (n * n);
}

}  // namespace

// A x plus noise. A b that is all noise would have a least-squares solution near zero, and zero would pass.
Buffer right_hand_side(const Problem& problem) {
  return {problem.type, difference(problem.ax, random_vector(problem.type, problem.shape.rows, 2))};
}

// With r = b - A x and s = |A| |x| + |b|, it is |r| / s for a square A, and |A^H r| / (|A| s) for a tall one.
double solution_error(const Problem& problem, Vector x) {
  const Ranks& ranks = problem.platform.ranks;
  x.resize(problem.shape.cols);
  const Vector b = right_hand_side(problem).values();
  const Vector r = difference(b, problem.a.times(ranks, x));
  const double norm_a = problem.a.expected_norm();
  const double error = r.size() == x.size() ? norm(r) : norm(problem.a.adjoint_times(ranks, r)) / norm_a;
  return error / (((norm_a * norm(x)) + norm(b)) * problem.error_unit());
}

const Job solve_job{.name = "solve",
                    .summary = "Least squares, or a square system, with one right-hand side",
                    .default_rows = 8000,
                    .default_cols = [](Index rows) { return (rows + 3) / 4; },
                    .shapes = Shapes::not_wide,
                    .flops = solve_flops,
                    .contenders = [](const Problem& problem) { return solvers(problem, tg::SolveMethod::automatic); }};

const Job mixed_job{.name = "mixed",
                    .summary = "A square f64 or c128 system, refined from single precision",
                    .default_rows = 8000,
                    .shapes = Shapes::square,
                    .flops = solve_flops,
                    .contenders = mixed_solvers};

}  // namespace bench
