// The job ldl. Every contender works in the lower triangle, and is checked by a solve.

#include <tegula/copy.hpp>
#include <tegula/ldl.hpp>

#include "jobs/jobs.hpp"
#include "jobs/solve.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

struct OurLdl {
  template <tg::Scalar T>
  static tg::Ldl<T> factor(const Problem& problem, const tg::Overwrite<T>& a) {
    return tg::ldl(a, as_asked<tg::LdlOptions>(problem));
  }

  template <tg::Scalar T>
  static double error(const Problem& problem, const tg::Ldl<T>& ldl) {
    Buffer y = right_hand_side(problem);
    const tg::View<T> column = tg::view(problem.platform.context, y.as<T>(), y.size(), 1);
    ldl.solve(column, column);
    return solution_error(problem, y.values());
  }
};

class Sytrf final : public LapackTrial {
 public:
  using LapackTrial::LapackTrial;

  void run() override { factor(work_, work_.size()); }

  double error() override {
    Buffer y = right_hand_side(problem);
    lapack.routine("?sytrs", type)("L", n, 1, a.data(), n, pivots_.data(), y, n);
    return solution_error(problem, y.values());
  }

 private:
  void factor(Buffer& work, Index size) { factor_("L", n, a.data(), n, pivots_.data(), work, size); }

  Routine factor_ = lapack.routine("?sytrf", type);
  std::vector<int> pivots_ = std::vector<int>(n);
  Buffer work_ = workspace(type, [this](Buffer& work, Index size) { factor(work, size); });
};

std::vector<Contender> ldl_contenders(const Problem& problem) {
  std::vector all{tegula_factorization<OurLdl>(problem, "ldl")};
  add_lapacks<Sytrf>(all, problem, "sytrf");
  return all;
}

}  // namespace

const Job ldl_job{.name = "ldl",
                  .summary = "Factorization of a Hermitian indefinite matrix",
                  .default_rows = 4000,
                  .shapes = Shapes::square,
                  .structure = Structure::hermitian,
                  .flops = [](double /*m*/, double n) { return n * n * n / 3; },
                  .contenders = ldl_contenders};

}  // namespace bench
