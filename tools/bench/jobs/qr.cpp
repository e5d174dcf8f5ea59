// The jobs qr and tsqr. They differ only in their default shape, since Tegula chooses its own method.

#include "jobs/qr.hpp"

#include <algorithm>
#include <optional>

#include <tegula/copy.hpp>
#include <tegula/qr.hpp>

#include "cusolver.hpp"
#include "jobs/jobs.hpp"
#include "operand.hpp"

namespace bench {
namespace {

template <tg::Scalar T>
class TegulaQr final : public QrTrial {
 public:
  TegulaQr(const SharedProbe& probe, const std::optional<tg::Distribution>& distribution)
      : QrTrial(probe), a_(problem(), distribution) {}

  void load() override {
    qr_.reset();
    a_.load();
  }

  void run() override {
    const Options& options = problem().platform.options;
    qr_ = tg::qr(tg::overwrite(a_.view<T>()), {.tile = options.tile, .grid = options.grid, .tf32 = options.tf32});
  }

  [[nodiscard]] double error() override { return allow_for_tf32(QrTrial::error(), problem(), factors().report()); }
  [[nodiscard]] std::optional<tg::Report> report() const override { return factors().report(); }

 private:
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only called after `run`, and `value` checks.
  [[nodiscard]] const tg::Qr<T>& factors() const { return qr_.value(); }

  Vector times_r(const Vector& x) override {
    constexpr Index strip = 1024;  // R is gathered in strips, so that no rank holds all of it.
    const tg::Matrix<T> r = factors().r();
    Vector y(problem().shape.rows);
    for (Index first = 0; first < r.cols(); first += strip) {
      const Index width = std::min(strip, r.cols() - first);
      const Index height = std::min(r.rows(), first + width);
      const std::vector<T> block = tg::gather(r.block(0, first, height, width));
      for (Index j = 0; j < width; ++j)
        for (Index i = 0; i < std::min(height, first + j + 1); ++i)
          y[i] += Number(block[i + (j * height)]) * x[first + j];
    }
    return y;
  }

  Vector times_q(tg::Op op, const Vector& y) override {
    Buffer c(problem().type, y);
    factors().apply_q(tg::Side::left, op, tg::view(problem().platform.context, c.as<T>(), c.size(), 1));
    return c.values();
  }

  Operand a_;
  std::optional<tg::Qr<T>> qr_;
};

Contender tegula_qr(const SharedProbe& probe) {
  return {our_library, "qr", [probe, distribution = distribution_for(probe->problem)](const Tuning&) {
            return with_type(probe->problem.type, [&]<class T>(T) -> std::unique_ptr<Trial> {
              return std::make_unique<TegulaQr<T>>(probe, distribution);
            });
          }};
}

std::vector<Contender> contenders(const Problem& problem) {
  const Platform& platform = problem.platform;
  const auto probe = std::make_shared<const QrProbe>(problem);
  std::vector all{tegula_qr(probe)};
  for (const Library& lapack : platform.lapacks) std::ranges::move(lapack_qr(probe, lapack), std::back_inserter(all));
  if (platform.has_scalapack()) all.push_back(scalapack_qr(probe));
  if constexpr (with_cusolver) {
    if (platform.on_device()) all.push_back(cusolver_qr(probe));
  }
  return all;
}

double flops(double m, double n) {
  const double k = std::min(m, n);
  return 2 * k * k * (std::max(m, n) - (k / 3));
}

}  // namespace

QrProbe::QrProbe(const Problem& source)
    : problem(source),
      x(random_vector(problem.type, problem.shape.cols, 1)),
      ax(problem.a.times(problem.platform.ranks, x)) {}

double QrTrial::error() {
  const Vector rx = times_r(probe_->x);
  const Vector qrx = times_q(tg::Op::none, rx);
  const double reconstruction = norm(difference(qrx, probe_->ax));
  const double orthogonality = norm(difference(times_q(tg::Op::adjoint, qrx), rx));
  return worse(reconstruction, orthogonality) / (norm(probe_->ax) * problem().error_unit());
}

const Job qr_job{.name = "qr",
                 .summary = "QR factorization",
                 .default_rows = 4000,
                 .default_cols = [](Index rows) { return rows; },
                 .takes_wide = true,
                 .flops = flops,
                 .contenders = contenders};

const Job tsqr_job{.name = "tsqr",
                   .summary = "QR of a tall matrix, with Q kept implicit",
                   .default_rows = 1'000'000,
                   .default_cols = [](Index rows) { return std::min<Index>(rows, 64); },
                   .takes_wide = false,
                   .flops = flops,
                   .contenders = contenders};

}  // namespace bench
