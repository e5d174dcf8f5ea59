// LAPACK's drivers for Hermitian eigenproblems. A complex type gets `he` in place of `sy`.

#include <string>

#include "jobs/eigh.hpp"
#include "trials.hpp"

namespace bench {
namespace {

class LapackEigh : public LapackTrial {
 public:
  LapackEigh(const Problem& source, const Tuning& values, const Library& library, const std::string& pattern,
             Wanted what)
      : LapackTrial(source, values, library), solve(library.routine(pattern, type)), wanted(what) {}

 protected:
  Routine solve;
  Wanted wanted;
  Index spare = 64 * (n + 65);  ///< The most that ormtr can use.
  Buffer w{real_type(type), n};
  const Buffer zero{real_type(type), 1};  ///< For the default tolerance, and for bounds that are not read.
};

/// syevd or syevd_2stage, which take the same arguments.
class Syevd final : public LapackEigh {
 public:
  using LapackEigh::LapackEigh;

  void run() override { call(work_); }
  double error() override { return eigh_error(problem, wanted, w.values(), a.on_host()); }

 private:
  void call(Workspace& work) { work.pass(solve, jobz(wanted), "L", n, a.data(), n, w); }

  Workspace work_{type, spare, std::bind_front(&Syevd::call, this)};
};

class Syevr final : public LapackEigh {
 public:
  using LapackEigh::LapackEigh;

  void run() override { call(work_); }
  double error() override { return eigh_error(problem, wanted, w.values(found_), z_); }

 private:
  void call(Workspace& work) {
    work.pass(solve, jobz(wanted), "A", "L", n, a.data(), n, zero, zero, 1, n, zero, &found_, w, z_.data(), n,
              supports_.data());
  }

  int found_ = 0;
  HostArray z_{type, {n, wanted == Wanted::vectors ? n : 1}};
  std::vector<int> supports_ = std::vector<int>(2 * n);
  Workspace work_{type, spare, std::bind_front(&Syevr::call, this)};
};

class LapackGeneralizedEigh : public LapackEigh {
 public:
  using LapackEigh::LapackEigh;

  void load() override {
    a.load();
    b.load();
  }

 protected:
  Operand b{problem, std::nullopt, Input::b};
};

/// Finds all pairs.
class Sygvd final : public LapackGeneralizedEigh {
 public:
  using LapackGeneralizedEigh::LapackGeneralizedEigh;

  void run() override { call(work_); }
  double error() override { return eigh_error(problem, wanted, w.values(), a.on_host()); }

 private:
  void call(Workspace& work) { work.pass(solve, 1, "V", "L", n, a.data(), n, b.data(), n, w); }

  Workspace work_{type, spare, std::bind_front(&Sygvd::call, this)};
};

class Sygvx final : public LapackGeneralizedEigh {
 public:
  using LapackGeneralizedEigh::LapackGeneralizedEigh;

  void run() override { call(work_, work_.size()); }
  double error() override { return eigh_error(problem, wanted, w.values(found_), z_); }

 private:
  void call(Buffer& work, Index size) {
    const auto with = [&](auto... rest) {
      solve(1, "V", "I", "L", n, a.data(), n, b.data(), n, zero, zero, 1, z_.cols().extent, zero, &found_, w, z_.data(),
            n, work, size, rest...);
    };
    if (is_complex(type)) {
      with(reals_.data(), integers_.data(), failures_.data());
    } else {
      with(integers_.data(), failures_.data());
    }
  }

  int found_ = 0;
  HostArray z_{type, {n, eigenvalue_count(problem)}};
  Buffer reals_{real_type(type), 7 * n};
  std::vector<int> integers_ = std::vector<int>(5 * n);
  std::vector<int> failures_ = std::vector<int>(n);
  Buffer work_ = workspace(type, std::bind_front(&Sygvx::call, this));
};

/// Adds the driver of each LAPACK that has it. `stem` is what follows `sy` or `he` in its name.
template <class Driver>
void add_eigensolver(std::vector<Contender>& all, const Problem& problem, const std::string& stem, Wanted wanted) {
  const std::string name = (is_complex(problem.type) ? "he" : "sy") + stem;
  for (const Library& lapack : problem.platform.lapacks) {
    if (lapack.has('?' + name, problem.type))
      all.push_back({lapack.name(), name, maker<Driver>(problem, lapack, '?' + name, wanted)});
  }
}

}  // namespace

void add_lapack_eigh(std::vector<Contender>& all, const Problem& problem, Wanted wanted) {
  add_eigensolver<Syevd>(all, problem, "evd", wanted);
  add_eigensolver<Syevr>(all, problem, "evr", wanted);
  if (wanted == Wanted::values) add_eigensolver<Syevd>(all, problem, "evd_2stage", wanted);
}

void add_lapack_generalized_eigh(std::vector<Contender>& all, const Problem& problem) {
  add_eigensolver<Sygvx>(all, problem, "gvx", Wanted::vectors);
  add_eigensolver<Sygvd>(all, problem, "gvd", Wanted::vectors);
}

}  // namespace bench
