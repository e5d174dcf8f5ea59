// The jobs qr, tsqr and pivoted. The first two differ only in their default shape, since Tegula chooses its own method.

#include "jobs/qr.hpp"

#include <algorithm>

#include <tegula/qr.hpp>

#include "cusolver.hpp"
#include "jobs/jobs.hpp"
#include "scalapack.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

template <tg::QrMethod method>
struct OurQr {
  template <tg::Scalar T>
  static tg::Qr<T> factor(const Problem& problem, const tg::Overwrite<T>& a) {
    return tg::qr(a, as_asked(problem, tg::QrOptions{.method = method}));
  }

  template <tg::Scalar T>
  static double error(const Problem& problem, const tg::Qr<T>& qr) {
    const auto times_q = [&](tg::Op op, const Vector& y) {
      Buffer c(problem.type, y);
      qr.apply_q(tg::Side::left, op, tg::view(problem.platform.context, c.as<T>(), c.size(), 1));
      return c.values();
    };
    HostArray r = host_copy(qr.r());
    return qr_error(problem, r, times_q, qr.permutation());
  }
};

std::vector<Contender> qr_contenders(const Problem& problem) {
  std::vector all{tegula_factorization<OurQr<tg::QrMethod::automatic>>(problem, "qr")};
  add_lapack_qr(all, problem);
  if (problem.platform.has_scalapack()) add_with_drop_in(all, problem, scalapack_qr(problem));
  if constexpr (with_cusolver) {
    if (problem.platform.on_device()) all.push_back(cusolver_qr(problem));
  }
  return all;
}

/// cuSOLVER has no pivoted QR.
std::vector<Contender> pivoted_contenders(const Problem& problem) {
  std::vector all{tegula_factorization<OurQr<tg::QrMethod::pivoted>>(problem, "qr")};
  add_lapack_pivoted_qr(all, problem);
  if (problem.platform.has_scalapack()) all.push_back(scalapack_pivoted_qr(problem));
  return all;
}

double qr_flops(double m, double n) {
  const double k = std::min(m, n);
  return 2 * k * k * (std::max(m, n) - (k / 3));
}

}  // namespace

double qr_error(const Problem& problem, HostArray& r, const TimesQ& times_q, const std::vector<Index>& permutation) {
  Vector x = problem.x;
  std::ranges::transform(permutation, x.begin(), [&](Index j) { return problem.x.at(j); });
  Vector rx = r.times(problem.platform.ranks, Triangle::upper, x);
  rx.resize(problem.shape.rows);
  const Vector qrx = times_q(tg::Op::none, rx);
  const double orthogonality = norm(difference(times_q(tg::Op::adjoint, qrx), rx));
  return worse(problem.error_of_product(qrx), orthogonality / (norm(problem.ax) * problem.error_unit()));
}

const Job qr_job{.name = "qr",
                 .summary = "QR factorization",
                 .default_rows = 4000,
                 .shapes = Shapes::any,
                 .flops = qr_flops,
                 .contenders = qr_contenders};

const Job tsqr_job{.name = "tsqr",
                   .summary = "QR of a tall matrix, with Q kept implicit",
                   .default_rows = 1'000'000,
                   .default_cols = [](Index rows) { return std::min<Index>(rows, 64); },
                   .shapes = Shapes::not_wide,
                   .flops = qr_flops,
                   .contenders = qr_contenders};

const Job pivoted_job{.name = "pivoted",
                      .summary = "QR with column pivoting",
                      .default_rows = 4000,
                      .shapes = Shapes::any,
                      .flops = qr_flops,
                      .contenders = pivoted_contenders};

}  // namespace bench
