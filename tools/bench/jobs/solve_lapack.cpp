// LAPACK's drivers for least squares and for square systems.

#include <string>

#include <fmt/format.h>

#include "jobs/solve.hpp"
#include "trials.hpp"

namespace bench {
namespace {

/// x starts as b.
class LapackSolve : public LapackTrial {
 public:
  LapackSolve(const Problem& source, const Tuning& values, const Library& library, const std::string& pattern)
      : LapackTrial(source, values, library), solve(library.routine(pattern, type)) {}

  void load() override {
    a.load();
    x = b;
  }

  double error() override { return solution_error(problem, x.values()); }

 protected:
  Routine solve;
  Buffer b = right_hand_side(problem);
  Buffer x = b;
};

/// gels, gelst or getsls, which take the same arguments.
class Gels final : public LapackSolve {
 public:
  using LapackSolve::LapackSolve;

  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) { solve("N", m, n, 1, a.data(), m, x, m, work, size); }

  /// MKL's gelst answers a query with zero, so each gets at least what LAPACK's own asks for.
  Buffer work_{type, std::max(workspace(type, std::bind_front(&Gels::call, this)).size(), 128 * (std::min(m, n) + 1))};
};

class Gesv final : public LapackSolve {
 public:
  using LapackSolve::LapackSolve;

  void run() override { solve(n, 1, a.data(), n, pivots_.data(), x, n); }

 private:
  std::vector<int> pivots_ = std::vector<int>(n);
};

/// dsgesv or zcgesv.
class MixedGesv final : public LapackSolve {
 public:
  using LapackSolve::LapackSolve;

  void run() override {
    if (is_complex(type)) {
      solve(n, 1, a.data(), n, pivots_.data(), b, n, x, n, residual_, single_, row_sums_, &steps_);
    } else {
      solve(n, 1, a.data(), n, pivots_.data(), b, n, x, n, residual_, single_, &steps_);
    }
  }

  [[nodiscard]] std::string remark() const override {
    return steps_ < 0 ? "fell back" : fmt::format("refinements {}", steps_);
  }

 private:
  std::vector<int> pivots_ = std::vector<int>(n);
  Buffer residual_{type, n};
  Buffer single_ = Buffer(is_complex(type) ? Type::c64 : Type::f32, n*(n + 1));
  Buffer row_sums_{Type::f64, n};
  int steps_ = 0;
};

/// Adds the driver of each LAPACK that has it.
template <class Driver>
void add_driver(std::vector<Contender>& all, const Problem& problem, const std::string& pattern, bool apart = false) {
  const std::string name = pattern.substr(pattern.starts_with('?') ? 1 : 0);
  for (const Library& lapack : problem.platform.lapacks)
    if (lapack.has(pattern)) all.push_back({lapack.name(), name, maker<Driver>(problem, lapack, pattern), {}, apart});
}

}  // namespace

void add_lapack_least_squares(std::vector<Contender>& all, const Problem& problem) {
  for (const char* pattern : {"?gels", "?gelst", "?getsls"}) add_driver<Gels>(all, problem, pattern);
}

void add_lapack_square_solve(std::vector<Contender>& all, const Problem& problem) {
  add_driver<Gesv>(all, problem, "?gesv");
}

// It stands apart, so that the gain over a solve in double precision is shown too.
void add_lapack_mixed_solve(std::vector<Contender>& all, const Problem& problem) {
  add_driver<MixedGesv>(all, problem, is_complex(problem.type) ? "zcgesv" : "dsgesv", /*apart=*/true);
}

}  // namespace bench
