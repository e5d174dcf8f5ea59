#include <algorithm>

#include "jobs/qr.hpp"
#include "scalapack.hpp"

namespace bench {
namespace {

class Pgeqrf final : public QrTrial {
 public:
  Pgeqrf(const SharedProbe& probe, const Tuning& tuning) : QrTrial(probe), grid_(problem().platform, tuning) {}

  void load() override { a_.fill(problem().a); }
  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) { factor_(m_, n_, a_.data(), 1, 1, a_.descriptor(), tau_, work, size); }

  Vector times_r(const Vector& x) override { return grid_.ranks().sum(a_.upper_times(x)); }

  Vector times_q(tg::Op op, const Vector& y) override {
    ScalapackArray c(grid_, type_, {m_, 1});
    c.scatter(y);
    const Routine apply = problem().platform.linked.routine("p?ormqr", type_);
    with_workspace(type_, [&](Buffer& work, Index size) {
      apply("L", trans(op, type_), m_, 1, std::min(m_, n_), a_.data(), 1, 1, a_.descriptor(), tau_, c.data(), 1, 1,
            c.descriptor(), work, size);
    });
    return c.gather();
  }

  Type type_ = problem().type;
  Index m_ = problem().shape.rows;
  Index n_ = problem().shape.cols;
  Routine factor_ = problem().platform.linked.routine("p?geqrf", type_);
  BlacsGrid grid_;
  ScalapackArray a_{grid_, type_, {m_, n_}};
  Buffer tau_{type_, n_};
  Buffer work_ = workspace(type_, std::bind_front(&Pgeqrf::call, this));
};

}  // namespace

Contender scalapack_qr(const SharedProbe& probe) {
  return {"ScaLAPACK", "pgeqrf", [probe](const Tuning& tuning) { return std::make_unique<Pgeqrf>(probe, tuning); },
          scalapack_knobs(probe->problem)};
}

}  // namespace bench
