// LAPACK's ways to a QR factorization. Which is fastest depends on the shape and the library.

#include <algorithm>

#include "jobs/qr.hpp"
#include "trials.hpp"

namespace bench {
namespace {

class Geqrf final : public LapackTrial {
 public:
  using LapackTrial::LapackTrial;

  void run() override { call(work_, work_.size()); }
  double error() override { return qr_error(problem, a.on_host(), reflectors(lapack, a.on_host(), tau_)); }

 private:
  void call(Buffer& work, Index size) { factor_(m, n, a.data(), m, tau_, work, size); }

  Routine factor_ = lapack.routine("?geqrf", type);
  Buffer tau_{type, k};
  Buffer work_ = workspace(type, std::bind_front(&Geqrf::call, this));
};

class Geqp3 final : public LapackTrial {
 public:
  using LapackTrial::LapackTrial;

  void load() override {
    a.load();
    std::ranges::fill(columns_, 0);  // Leaves every column free to move.
  }

  void run() override { call(work_, work_.size()); }

  double error() override {
    return qr_error(problem, a.on_host(), reflectors(lapack, a.on_host(), tau_), from_zero(columns_));
  }

 private:
  void call(Buffer& work, Index size) {
    if (is_complex(type)) {
      factor_(m, n, a.data(), m, columns_.data(), tau_, work, size, norms_);
    } else {
      factor_(m, n, a.data(), m, columns_.data(), tau_, work, size);
    }
  }

  Routine factor_ = lapack.routine("?geqp3", type);
  std::vector<int> columns_ = std::vector<int>(n);
  Buffer tau_{type, k};
  Buffer norms_{Type::f64, 2 * n};
  Buffer work_ = workspace(type, std::bind_front(&Geqp3::call, this));
};

/// A method that keeps Q in a form of its own.
class BlockedQr : public LapackTrial {
 public:
  using LapackTrial::LapackTrial;

  double error() override {
    return qr_error(problem, a.on_host(), [this](tg::Op op, const Vector& y) {
      Buffer c(type, y);
      apply_q(trans(op, type), c);
      return c.values();
    });
  }

 private:
  virtual void apply_q(const char* op, Buffer& c) = 0;
};

/// Recursive panels of a width that the caller chooses.
class Geqrt final : public BlockedQr {
 public:
  using BlockedQr::BlockedQr;

  void run() override { factor_(m, n, nb_, a.data(), m, t_, nb_, work_); }

 private:
  void apply_q(const char* op, Buffer& c) override {
    lapack.routine("?gemqrt", type)("L", op, m, 1, k, nb_, a.data(), m, t_, nb_, c, m, work_);
  }

  Routine factor_ = lapack.routine("?geqrt", type);
  Index nb_ = tuning[0];
  Buffer t_ = Buffer(type, nb_* k);
  Buffer work_ = Buffer(type, nb_* n);
};

/// A flat tree over blocks of mb rows, n of which are the triangle so far.
class Latsqr final : public BlockedQr {
 public:
  using BlockedQr::BlockedQr;

  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) { factor_(m, n, mb_, nb_, a.data(), m, t_, nb_, work, size); }

  void apply_q(const char* op, Buffer& c) override {
    lapack.routine("?lamtsqr", type)("L", op, m, 1, n, mb_, nb_, a.data(), m, t_, nb_, c, m, work_, work_.size());
  }

  Routine factor_ = lapack.routine("?latsqr", type);
  Index mb_ = tuning[0];
  Index nb_ = tuning[1];
  Index blocks_ = ((m - n) / (mb_ - n)) + 1;
  Buffer t_ = Buffer(type, nb_* n* blocks_);
  Buffer work_ = workspace(type, std::bind_front(&Latsqr::call, this));
};

/// The library's own choice of method and blocks.
class Geqr final : public BlockedQr {
 public:
  Geqr(const Problem& source, const Tuning& values, const Library& library) : BlockedQr(source, values, library) {
    factor_(m, n, a.data(), m, t_, query, work_, query);
    t_ = buffer_of_size(t_);
    work_ = buffer_of_size(work_);
  }

  void run() override { factor_(m, n, a.data(), m, t_, t_.size(), work_, work_.size()); }

 private:
  void apply_q(const char* op, Buffer& c) override {
    with_workspace(type, [&](Buffer& work, Index size) {
      lapack.routine("?gemqr", type)("L", op, m, 1, k, a.data(), m, t_, t_.size(), c, m, work, size);
    });
  }

  Routine factor_ = lapack.routine("?geqr", type);
  Buffer t_{type, 5};  // A query writes a header of five entries.
  Buffer work_{type, 1};
};

}  // namespace

TimesQ reflectors(const Library& lapack, HostArray& packed, const Buffer& tau) {
  return [&](tg::Op op, const Vector& y) {
    const Type type = tau.type();
    const Index m = packed.ld();
    Buffer c(type, y);
    Buffer work(type, 1);  // Too small for the blocked code, whose triangular factors cost more than one vector gains.
    lapack.routine("?ormqr", type)("L", trans(op, type), m, 1, tau.size(), packed.data(), m, tau, c, m, work, 1);
    return c.values();
  };
}

void add_lapack_qr(std::vector<Contender>& all, const Problem& problem) {
  const Index m = problem.shape.rows;
  const Index n = problem.shape.cols;
  const Knob width{"nb", capped({16, 32, 64, 96, 128, 192, 256}, std::min(m, n))};
  // From blocks that fit the first cache to blocks that are worth threading. One as high as A would be geqrt.
  Knob height{"mb", {256, 512, 1024, 2048, 4096, 16384, 65536}};
  std::erase_if(height.values, [&](Index mb) { return mb < 2 * n || mb >= m; });

  for (const Library& lapack : problem.platform.lapacks) {
    const std::string& name = lapack.name();
    all.push_back({name, "geqrf", maker<Geqrf>(problem, lapack)});
    if (lapack.has("?geqrt")) all.push_back({name, "geqrt", maker<Geqrt>(problem, lapack), {width}});
    if (!height.values.empty() && lapack.has("?latsqr") && lapack.has("?lamtsqr"))
      all.push_back({name, "latsqr", maker<Latsqr>(problem, lapack), {height, {"nb", capped({4, 8, 16, 32, 64}, n)}}});
    if (lapack.has("?geqr")) all.push_back({name, "geqr", maker<Geqr>(problem, lapack)});
  }
}

void add_lapack_pivoted_qr(std::vector<Contender>& all, const Problem& problem) {
  add_lapacks<Geqp3>(all, problem, "geqp3");
}

}  // namespace bench
