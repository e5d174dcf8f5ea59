// The Hermitian eigensolvers on ScaLAPACK's arrays: its own, and ELPA's.

#include <optional>

#include "elpa.hpp"
#include "jobs/eigh.hpp"
#include "scalapack.hpp"

namespace bench {
namespace {

class DistributedEigh : public ScalapackTrial {
 public:
  DistributedEigh(const Problem& source, const Tuning& tuning, Wanted what)
      : ScalapackTrial(source, tuning), wanted(what) {}

  double error() override { return eigh_error(problem, wanted, of_first_rank(w), z); }

 protected:
  Wanted wanted;
  Index block = a.rows().block;
  Index spare = 2 * block * (n + (2 * block));  ///< Enough for p?ormtr and p?lasrt.
  Buffer w{real_type(type), n};
  ScalapackArray z{grid, type, wanted == Wanted::vectors ? problem.shape : Shape{1, 1}};
};

/// For values alone.
class Psyev final : public DistributedEigh {
 public:
  using DistributedEigh::DistributedEigh;

  void run() override { call(work_, work_.size()); }

 private:
  void call(Buffer& work, Index size) {
    const auto with = [&](auto... reals) {
      solve_("N", "L", n, a.data(), 1, 1, a.descriptor(), w, z.data(), 1, 1, a.descriptor(), work, size, reals...);
    };
    if (is_complex(type)) {
      with(reals_.data(), reals_.size());
    } else {
      with();
    }
  }

  Routine solve_ = routine("p?syev");
  Buffer reals_{real_type(type), 4 * n};
  Buffer work_ = workspace(type, std::bind_front(&Psyev::call, this));
};

/// Always finds vectors.
class Psyevd final : public DistributedEigh {
 public:
  using DistributedEigh::DistributedEigh;

  void run() override { call(work_); }

 private:
  void call(Workspace& work) {
    work.pass(solve_, "V", "L", n, a.data(), 1, 1, a.descriptor(), w, z.data(), 1, 1, z.descriptor());
  }

  Routine solve_ = routine("p?syevd");
  Workspace work_{type, spare, std::bind_front(&Psyevd::call, this)};
};

/// Reduces by p?syntrd, which is faster than the p?sytrd of p?syev and p?syevd.
class Psyevr final : public DistributedEigh {
 public:
  using DistributedEigh::DistributedEigh;

  void run() override { call(work_); }

 private:
  void call(Workspace& work) {
    int values = 0;
    int vectors = 0;
    work.pass(solve_, jobz(wanted), "A", "L", n, a.data(), 1, 1, a.descriptor(), unread_, unread_, 1, n, &values,
              &vectors, w, z.data(), 1, 1, a.descriptor());
  }

  Routine solve_ = routine("p?syevr");
  Buffer unread_{real_type(type), 1};
  Workspace work_{type, spare, std::bind_front(&Psyevr::call, this)};
};

class ElpaEigh final : public DistributedEigh {
 public:
  ElpaEigh(const Problem& source, const Tuning& tuning, Wanted what, int stages)
      : DistributedEigh(source, tuning, what), elpa_(source.platform, grid, a, type, eigenvalue_count(source), stages) {
    if (source.platform.options.job->generalized) b_.emplace(grid, type, source.shape);
  }

  void load() override {
    a.fill(problem.a);
    if (b_) b_->fill(problem.b);
  }

  void run() override {
    if (b_) {
      elpa_.pairs(a, *b_, w, z);
    } else if (wanted == Wanted::vectors) {
      elpa_.pairs(a, w, z);
    } else {
      elpa_.values(a, w);
    }
  }

 private:
  Elpa elpa_;
  std::optional<ScalapackArray> b_;
};

}  // namespace

void add_scalapack_eigh(std::vector<Contender>& all, const Problem& problem, Wanted wanted) {
  const bool complex = is_complex(problem.type);
  if (wanted == Wanted::vectors)
    add_with_drop_in(all, problem, scalapack_contender<Psyevd>(problem, complex ? "pheevd" : "psyevd", wanted));
  if (wanted == Wanted::values) all.push_back(scalapack_contender<Psyev>(problem, complex ? "pheev" : "psyev", wanted));
  all.push_back(scalapack_contender<Psyevr>(problem, complex ? "pheevr" : "psyevr", wanted));
}

void add_elpa(std::vector<Contender>& all, const Problem& problem, Wanted wanted) {
  // Single precision is an option of ELPA's build, and Debian's is without it.
  if (real_type(problem.type) != Type::f64) return;
  const int ranks = problem.platform.ranks.count();
  std::vector<Knob> knobs = scalapack_knobs(problem);
  // Its reduction to a standard problem is slow on other grids.
  if (problem.platform.options.job->generalized)
    std::erase_if(knobs.front().values, [&](Index rows) { return ranks / rows % rows != 0; });
  std::vector<Index>& blocks = knobs.back().values;
  blocks = {16, 32, 64};
  std::erase_if(blocks, [&](Index block) { return block * ranks > problem.shape.rows; });  // No rank may be left empty.
  if (blocks.empty()) return;
  all.push_back({"ELPA", "elpa1", maker<ElpaEigh>(problem, wanted, 1), knobs});
  all.push_back({"ELPA", "elpa2", maker<ElpaEigh>(problem, wanted, 2), knobs});
}

}  // namespace bench
