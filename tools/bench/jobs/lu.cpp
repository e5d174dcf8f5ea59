// The job lu.

#include "jobs/lu.hpp"

#include <algorithm>
#include <utility>

#include <tegula/lu.hpp>

#include "cusolver.hpp"
#include "jobs/jobs.hpp"
#include "scalapack.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

struct OurLu {
  template <tg::Scalar T>
  static tg::Lu<T> factor(const Problem& problem, const tg::Overwrite<T>& a) {
    return tg::lu(a, as_asked<tg::LuOptions>(problem));
  }

  template <tg::Scalar T>
  static double error(const Problem& problem, const tg::Lu<T>& lu) {
    HostArray packed = host_copy(lu.packed());
    return lu_error(problem, packed, lu.pivots());
  }
};

class Getrf final : public LapackTrial {
 public:
  using LapackTrial::LapackTrial;

  void run() override { factor_(m, n, a.data(), m, pivots_.data()); }
  double error() override { return lu_error(problem, a.on_host(), from_zero(pivots_)); }

 private:
  Routine factor_ = lapack.routine("?getrf", type);
  std::vector<int> pivots_ = std::vector<int>(k);
};

class Pgetrf final : public ScalapackTrial {
 public:
  using ScalapackTrial::ScalapackTrial;

  void run() override { factor_(m, n, a.data(), 1, 1, a.descriptor(), pivots_.data()); }
  double error() override { return lu_error(problem, a, a.gather_by_rows(pivots_)); }

 private:
  Routine factor_ = routine("p?getrf");
  std::vector<int> pivots_ = row_pivots();
};

std::vector<Contender> lu_contenders(const Problem& problem) {
  std::vector all{tegula_factorization<OurLu>(problem, "lu")};
  add_lapacks<Getrf>(all, problem, "getrf");
  if (problem.platform.has_scalapack()) add_with_drop_in(all, problem, scalapack_contender<Pgetrf>(problem, "pgetrf"));
  if constexpr (with_cusolver) {
    if (problem.platform.on_device()) all.push_back(cusolver_lu(problem));
  }
  return all;
}

}  // namespace

double lu_error(const Problem& problem, HostArray& packed, const std::vector<Index>& pivots) {
  const Ranks& ranks = problem.platform.ranks;
  Vector y = packed.times(ranks, Triangle::unit_lower, packed.times(ranks, Triangle::upper, problem.x));
  for (Index i = std::min(problem.shape.rows, problem.shape.cols) - 1; i >= 0; --i) std::swap(y[i], y.at(pivots.at(i)));
  return problem.error_of_product(y);
}

double lu_flops(double m, double n) {
  const double k = std::min(m, n);
  return k * k * (std::max(m, n) - (k / 3));
}

const Job lu_job{.name = "lu",
                 .summary = "LU factorization",
                 .default_rows = 4000,
                 .shapes = Shapes::any,
                 .flops = lu_flops,
                 .contenders = lu_contenders};

}  // namespace bench
