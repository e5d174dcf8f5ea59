// LAPACK's four ways to a QR factorization. Which is fastest depends on the shape and the library.

#include <algorithm>

#include "array.hpp"
#include "jobs/qr.hpp"

namespace bench {
namespace {

class LapackQr : public QrTrial {
 public:
  LapackQr(const SharedProbe& probe, const Library& library, std::string_view pattern)
      : QrTrial(probe), lapack(library), factor(library.routine(pattern, type)) {}

  void load() override { a.fill(problem().a); }

 protected:
  const Library& lapack;
  Type type = problem().type;
  Index m = problem().shape.rows;
  Index n = problem().shape.cols;
  Index k = std::min(m, n);
  Routine factor;
  HostArray a{type, {m, n}};

 private:
  Vector times_r(const Vector& x) override { return a.upper_times(x); }
};

class Geqrf final : public LapackQr {
 public:
  Geqrf(const SharedProbe& probe, const Library& library, const Tuning& /*tuning*/)
      : LapackQr(probe, library, "?geqrf") {}

  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) { factor(m, n, a.data(), m, tau_, work, size); }

  Vector times_q(tg::Op op, const Vector& y) override {
    return apply_reflectors(lapack, {m, n}, a.data(), tau_, op, y);
  }

  Buffer tau_{type, k};
  Buffer work_ = workspace(type, std::bind_front(&Geqrf::call, this));
};

/// Recursive panels of a width that the caller chooses.
class Geqrt final : public LapackQr {
 public:
  Geqrt(const SharedProbe& probe, const Library& library, const Tuning& tuning)
      : LapackQr(probe, library, "?geqrt"), nb_(tuning[0]), t_(type, nb_ * k), work_(type, nb_ * n) {}

  void run() override { factor(m, n, nb_, a.data(), m, t_, nb_, work_); }

 private:
  Vector times_q(tg::Op op, const Vector& y) override {
    Buffer c(type, y);
    lapack.routine("?gemqrt", type)("L", trans(op, type), m, 1, k, nb_, a.data(), m, t_, nb_, c, m, work_);
    return c.values();
  }

  Index nb_;
  Buffer t_;
  Buffer work_;
};

/// A flat tree over blocks of mb rows, n of which are the triangle so far.
class Latsqr final : public LapackQr {
 public:
  Latsqr(const SharedProbe& probe, const Library& library, const Tuning& tuning)
      : LapackQr(probe, library, "?latsqr"),
        mb_(tuning[0]),
        nb_(tuning[1]),
        t_(type, nb_ * n * (((m - n) / (mb_ - n)) + 1)) {}

  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) { factor(m, n, mb_, nb_, a.data(), m, t_, nb_, work, size); }

  Vector times_q(tg::Op op, const Vector& y) override {
    Buffer c(type, y);
    const Routine apply = lapack.routine("?lamtsqr", type);
    apply("L", trans(op, type), m, 1, n, mb_, nb_, a.data(), m, t_, nb_, c, m, work_, work_.size());
    return c.values();
  }

  Index mb_;
  Index nb_;
  Buffer t_;
  Buffer work_ = workspace(type, std::bind_front(&Latsqr::call, this));
};

/// The library's own choice of method and blocks.
class Geqr final : public LapackQr {
 public:
  Geqr(const SharedProbe& probe, const Library& library, const Tuning& /*tuning*/) : LapackQr(probe, library, "?geqr") {
    factor(m, n, a.data(), m, t_, query, work_, query);
    t_ = buffer_of_size(t_);
    work_ = buffer_of_size(work_);
  }

  void run() override { factor(m, n, a.data(), m, t_, t_.size(), work_, work_.size()); }

 private:
  Vector times_q(tg::Op op, const Vector& y) override {
    Buffer c(type, y);
    with_workspace(type, [&](Buffer& work, Index size) {
      lapack.routine("?gemqr", type)("L", trans(op, type), m, 1, k, a.data(), m, t_, t_.size(), c, m, work, size);
    });
    return c.values();
  }

  Buffer t_{type, 5};  // A query writes a header of five entries.
  Buffer work_{type, 1};
};

template <class Method>
auto maker(const SharedProbe& probe, const Library& lapack) {
  return [probe, &lapack](const Tuning& tuning) { return std::make_unique<Method>(probe, lapack, tuning); };
}

}  // namespace

Vector apply_reflectors(const Library& lapack, Shape shape, void* reflectors, const Buffer& tau, tg::Op op,
                        const Vector& y) {
  const Type type = tau.type();
  const Index m = shape.rows;
  Buffer c(type, y);
  Buffer work(type, 1);  // Too small for the blocked code, whose triangular factors cost more than one vector gains.
  lapack.routine("?ormqr", type)("L", trans(op, type), m, 1, tau.size(), reflectors, m, tau, c, m, work, work.size());
  return c.values();
}

std::vector<Contender> lapack_qr(const SharedProbe& probe, const Library& lapack) {
  const Index m = probe->problem.shape.rows;
  const Index n = probe->problem.shape.cols;
  const std::string& name = lapack.name();
  std::vector<Contender> all{{name, "geqrf", maker<Geqrf>(probe, lapack)}};
  if (lapack.has("?geqrt")) {
    const Knob width{"nb", capped({16, 32, 64, 96, 128, 192, 256}, std::min(m, n))};
    all.push_back({name, "geqrt", maker<Geqrt>(probe, lapack), {width}});
  }
  // From blocks that fit the first cache to blocks that are worth threading. One as high as A would be geqrt.
  Knob height{"mb", {256, 512, 1024, 2048, 4096, 16384, 65536}};
  std::erase_if(height.values, [&](Index mb) { return mb < 2 * n || mb >= m; });
  if (!height.values.empty() && lapack.has("?latsqr") && lapack.has("?lamtsqr"))
    all.push_back({name, "latsqr", maker<Latsqr>(probe, lapack), {height, {"nb", capped({4, 8, 16, 32, 64}, n)}}});
  if (lapack.has("?geqr")) all.push_back({name, "geqr", maker<Geqr>(probe, lapack)});
  return all;
}

}  // namespace bench
