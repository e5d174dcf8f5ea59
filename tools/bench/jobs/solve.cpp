// The job solve: least squares with one right-hand side. Tegula's b and x lie on the host, wherever A does.

#include <algorithm>
#include <optional>

#include <tegula/solve.hpp>

#include "jobs/jobs.hpp"
#include "operand.hpp"
#include "scalapack.hpp"

namespace bench {
namespace {

/// b is A times a random vector, plus noise: a b that is all noise would have x near zero, and zero would pass.
Vector right_hand_side(const Problem& problem) {
  const Vector signal = problem.a.times(problem.platform.ranks, random_vector(problem.type, problem.shape.cols, 1));
  return Buffer(problem.type, difference(signal, random_vector(problem.type, problem.shape.rows, 2))).values();
}

/// |A^H (b - A x)| / (|A| (|A| |x| + |b|)), in error units.
double error_of(const Problem& problem, const Vector& b, const Vector& x) {
  const Ranks& ranks = problem.platform.ranks;
  const Vector gradient = problem.a.adjoint_times(ranks, difference(b, problem.a.times(ranks, x)));
  const double norm_a = problem.a.expected_norm();
  return norm(gradient) / (norm_a * ((norm_a * norm(x)) + norm(b)) * problem.error_unit());
}

template <tg::Scalar T>
class TegulaSolve final : public Trial {
 public:
  TegulaSolve(const Problem& problem, const Vector& b, const std::optional<tg::Distribution>& distribution)
      : problem_(problem), a_(problem, distribution), b_(problem.type, b), x_(problem.type, problem.shape.cols) {}

  void load() override { a_.load(); }

  void run() override {
    const Options& options = problem_.platform.options;
    const tg::SolveOptions chosen{.tile = options.tile, .grid = options.grid, .tf32 = options.tf32};
    report_ = tg::solve(tg::overwrite(a_.view<T>()), column(b_), column(x_), chosen).report();
  }

  double error() override { return allow_for_tf32(error_of(problem_, b_.values(), x_.values()), problem_, report_); }
  [[nodiscard]] std::optional<tg::Report> report() const override { return report_; }

 private:
  tg::View<T> column(Buffer& entries) {
    return tg::view(problem_.platform.context, entries.as<T>(), entries.size(), 1);
  }

  const Problem& problem_;
  Operand a_;
  Buffer b_;
  Buffer x_;
  tg::Report report_;
};

/// gels, gelst or getsls, which take the same arguments.
class LapackSolve final : public Trial {
 public:
  LapackSolve(const Problem& problem, const Vector& b, Routine routine)
      : problem_(problem), b_(b), solve_(std::move(routine)) {}

  void load() override {
    a_.fill(problem_.a);
    x_ = Buffer(problem_.type, b_);
  }

  void run() override { call(work_, work_.size()); }
  double error() override { return error_of(problem_, b_, x_.values(problem_.shape.cols)); }

 private:
  void call(Buffer& work, Index size) {
    const auto [m, n] = problem_.shape;
    solve_("N", m, n, 1, a_.data(), m, x_, m, work, size);
  }

  const Problem& problem_;
  const Vector& b_;
  Routine solve_;
  HostArray a_{problem_.type, problem_.shape};
  Buffer x_{problem_.type, b_};
  Buffer work_ = workspace(problem_.type, std::bind_front(&LapackSolve::call, this));
};

class Pgels final : public Trial {
 public:
  Pgels(const Problem& problem, const Vector& b, const Tuning& tuning)
      : problem_(problem), b_(b), grid_(problem.platform, tuning) {}

  void load() override {
    a_.fill(problem_.a);
    x_.scatter(b_);
  }

  void run() override { call(work_, work_.size()); }

  double error() override {
    Vector x = x_.gather();
    x.resize(problem_.shape.cols);
    return error_of(problem_, b_, x);
  }

 private:
  void call(Buffer& work, Index size) {
    const auto [m, n] = problem_.shape;
    solve_("N", m, n, 1, a_.data(), 1, 1, a_.descriptor(), x_.data(), 1, 1, x_.descriptor(), work, size);
  }

  const Problem& problem_;
  const Vector& b_;
  Routine solve_ = problem_.platform.linked.routine("p?gels", problem_.type);
  BlacsGrid grid_;
  ScalapackArray a_{grid_, problem_.type, problem_.shape};
  ScalapackArray x_{grid_, problem_.type, {problem_.shape.rows, 1}};
  Buffer work_ = workspace(problem_.type, std::bind_front(&Pgels::call, this));
};

std::vector<Contender> solvers(const Problem& problem) {
  const auto b = std::make_shared<const Vector>(right_hand_side(problem));
  const auto ours = [&problem, b, distribution = distribution_for(problem)](const Tuning&) {
    return with_type(problem.type, [&]<class T>(T) -> std::unique_ptr<Trial> {
      return std::make_unique<TegulaSolve<T>>(problem, *b, distribution);
    });
  };
  std::vector<Contender> all{{our_library, "solve", ours}};
  for (const Library& lapack : problem.platform.lapacks) {
    for (const std::string name : {"gels", "gelst", "getsls"}) {
      if (!lapack.has('?' + name)) continue;
      const auto make = [&problem, b, routine = lapack.routine('?' + name, problem.type)](const Tuning&) {
        return std::make_unique<LapackSolve>(problem, *b, routine);
      };
      all.push_back({lapack.name(), name, make});
    }
  }
  if (problem.platform.has_scalapack()) {
    const auto make = [&problem, b](const Tuning& tuning) { return std::make_unique<Pgels>(problem, *b, tuning); };
    all.push_back({"ScaLAPACK", "pgels", make, scalapack_knobs(problem)});
  }
  return all;
}

}  // namespace

const Job solve_job{.name = "solve",
                    .summary = "Least squares with one right-hand side",
                    .default_rows = 8000,
                    .default_cols = [](Index rows) { return (rows + 3) / 4; },
                    .takes_wide = false,
                    .flops = [](double m, double n) { return (2 * n * n * (m - (n / 3))) + (4 * m * n) - (n * n); },
                    .contenders = solvers};

}  // namespace bench
