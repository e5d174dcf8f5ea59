#include "jobs/solve.hpp"
#include "scalapack.hpp"

namespace bench {
namespace {

/// x starts as b.
class ScalapackSolve : public ScalapackTrial {
 public:
  using ScalapackTrial::ScalapackTrial;

  void load() override {
    ScalapackTrial::load();
    x.scatter(right_hand_side(problem).values());
  }

  double error() override { return solution_error(problem, x.gather()); }

 protected:
  ScalapackArray x{grid, type, {m, 1}};
};

class Pgels final : public ScalapackSolve {
 public:
  using ScalapackSolve::ScalapackSolve;

  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) {
    solve_("N", m, n, 1, a.data(), 1, 1, a.descriptor(), x.data(), 1, 1, x.descriptor(), work, size);
  }

  Routine solve_ = routine("p?gels");
  Buffer work_ = workspace(type, std::bind_front(&Pgels::call, this));
};

class Pgesv final : public ScalapackSolve {
 public:
  using ScalapackSolve::ScalapackSolve;

  void run() override { solve_(n, 1, a.data(), 1, 1, a.descriptor(), pivots_.data(), x.data(), 1, 1, x.descriptor()); }

 private:
  Routine solve_ = routine("p?gesv");
  std::vector<int> pivots_ = row_pivots();
};

}  // namespace

Contender scalapack_least_squares(const Problem& problem) { return scalapack_contender<Pgels>(problem, "pgels"); }

Contender scalapack_square_solve(const Problem& problem) { return scalapack_contender<Pgesv>(problem, "pgesv"); }

}  // namespace bench
