#include "jobs/qr.hpp"
#include "scalapack.hpp"

namespace bench {
namespace {

class ScalapackQr : public ScalapackTrial {
 public:
  using ScalapackTrial::ScalapackTrial;

 protected:
  TimesQ times_q() {
    return [this](tg::Op op, const Vector& y) {
      ScalapackArray c(grid, type, {m, 1});
      c.scatter(y);
      with_workspace(type, [&](Buffer& work, Index size) {
        routine("p?ormqr")("L", trans(op, type), m, 1, k, a.data(), 1, 1, a.descriptor(), tau, c.data(), 1, 1,
                           c.descriptor(), work, size);
      });
      return c.gather();
    };
  }

  Buffer tau{type, n};
};

class Pgeqrf final : public ScalapackQr {
 public:
  using ScalapackQr::ScalapackQr;

  void run() override { call(work_, work_.size()); }
  double error() override { return qr_error(problem, a, times_q()); }

 private:
  void call(Buffer& work, Index size) { factor_(m, n, a.data(), 1, 1, a.descriptor(), tau, work, size); }

  Routine factor_ = routine("p?geqrf");
  Buffer work_ = workspace(type, std::bind_front(&Pgeqrf::call, this));
};

class Pgeqpf final : public ScalapackQr {
 public:
  using ScalapackQr::ScalapackQr;

  void run() override { call(work_, work_.size()); }
  double error() override { return qr_error(problem, a, times_q(), a.gather_by_cols(columns_)); }

 private:
  void call(Buffer& work, Index size) {
    if (is_complex(type)) {
      factor_(m, n, a.data(), 1, 1, a.descriptor(), columns_.data(), tau, work, size, norms_, norms_.size());
    } else {
      factor_(m, n, a.data(), 1, 1, a.descriptor(), columns_.data(), tau, work, size);
    }
  }

  Routine factor_ = routine("p?geqpf");
  std::vector<int> columns_ = std::vector<int>(n);
  Buffer norms_{Type::f64, 2 * n};
  Buffer work_ = workspace(type, std::bind_front(&Pgeqpf::call, this));
};

}  // namespace

Contender scalapack_qr(const Problem& problem) { return scalapack_contender<Pgeqrf>(problem, "pgeqrf"); }

Contender scalapack_pivoted_qr(const Problem& problem) { return scalapack_contender<Pgeqpf>(problem, "pgeqpf"); }

}  // namespace bench
