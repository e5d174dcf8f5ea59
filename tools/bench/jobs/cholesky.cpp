// The job cholesky. Every contender works in the lower triangle.

#include "jobs/cholesky.hpp"

#include <tegula/cholesky.hpp>

#include "cusolver.hpp"
#include "jobs/jobs.hpp"
#include "scalapack.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

struct OurCholesky {
  template <tg::Scalar T>
  static tg::Cholesky<T> factor(const Problem& problem, const tg::Overwrite<T>& a) {
    return tg::cholesky(a, as_asked<tg::CholeskyOptions>(problem));
  }

  template <tg::Scalar T>
  static double error(const Problem& problem, const tg::Cholesky<T>& cholesky) {
    HostArray l = host_copy(cholesky.factor());
    return cholesky_error(problem, l);
  }
};

class Potrf final : public LapackTrial {
 public:
  using LapackTrial::LapackTrial;

  void run() override { factor_("L", n, a.data(), n); }
  double error() override { return cholesky_error(problem, a.on_host()); }

 private:
  Routine factor_ = lapack.routine("?potrf", type);
};

class Ppotrf final : public ScalapackTrial {
 public:
  using ScalapackTrial::ScalapackTrial;

  void run() override { factor_("L", n, a.data(), 1, 1, a.descriptor()); }
  double error() override { return cholesky_error(problem, a); }

 private:
  Routine factor_ = routine("p?potrf");
};

std::vector<Contender> cholesky_contenders(const Problem& problem) {
  std::vector all{tegula_factorization<OurCholesky>(problem, "cholesky")};
  add_lapacks<Potrf>(all, problem, "potrf");
  if (problem.platform.has_scalapack()) add_with_drop_in(all, problem, scalapack_contender<Ppotrf>(problem, "ppotrf"));
  if constexpr (with_cusolver) {
    if (problem.platform.on_device()) all.push_back(cusolver_cholesky(problem));
  }
  return all;
}

}  // namespace

double cholesky_error(const Problem& problem, HostArray& l) {
  const Ranks& ranks = problem.platform.ranks;
  return problem.error_of_product(l.times(ranks, Triangle::lower, l.times(ranks, Triangle::lower_adjoint, problem.x)));
}

const Job cholesky_job{.name = "cholesky",
                       .summary = "Cholesky factorization",
                       .default_rows = 4000,
                       .shapes = Shapes::square,
                       .structure = Structure::positive_definite,
                       .flops = [](double /*m*/, double n) { return n * n * n / 3; },
                       .contenders = cholesky_contenders};

}  // namespace bench
