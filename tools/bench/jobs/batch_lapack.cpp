// Threads that share out a batch, and call a LAPACK without threads of its own for each matrix.

#include <future>

#include "jobs/batch_trial.hpp"

namespace bench {
namespace {

class LapackLoop final : public BatchTrial {
 public:
  LapackLoop(const Problem& source, const Tuning& /*tuning*/, Library library)
      : BatchTrial(source, is_eigenproblem(source) ? Factors::in_place : Factors::u_and_vh),
        lapack_(std::move(library)) {}

  void run() override {
    const Index threads = problem.platform.threads;
    lapack_.use_threads(1);
    std::vector<std::future<void>> shares;
    shares.reserve(threads);
    for (Index t = 0; t < threads; ++t) {
      shares.push_back(std::async(std::launch::async,
                                  is_eigenproblem(problem) ? &LapackLoop::syevd : &LapackLoop::gesdd, this,
                                  count * t / threads, count * (t + 1) / threads));
    }
    for (std::future<void>& share : shares) share.get();
    lapack_.use_threads(problem.platform.threads);
  }

 private:
  void syevd(Index first, Index end) const {
    const Routine solve = lapack_.routine("?syevd", type);
    const auto call = [&](Workspace& work, Index i) {
      work.pass(solve, "V", "L", n, a.at(i * n * n), n, values.at(i * n));
    };
    Workspace work(type, 64 * (n + 65), [&](Workspace& asking) { call(asking, 0); });
    for (Index i = first; i < end; ++i) call(work, i);
  }

  void gesdd(Index first, Index end) const {
    const Routine solve = lapack_.routine("?gesdd", type);
    Buffer reals(real_type(type), k * ((2 * (m + n)) + k + 5));
    std::vector<int> integers(8 * k);
    const auto call = [&](Buffer& work, Index size, Index i) {
      const auto with = [&](auto... rest) {
        solve("S", m, n, a.at(i * m * n), m, values.at(i * k), u.at(i * m * k), m, v.at(i * k * n), k, work, size,
              rest...);
      };
      is_complex(type) ? with(reals.data(), integers.data()) : with(integers.data());
    };
    Buffer work = workspace(type, [&](Buffer& answer, Index size) { call(answer, size, 0); });
    for (Index i = first; i < end; ++i) call(work, work.size(), i);
  }

  Library lapack_;
};

}  // namespace

void add_lapack_loops(std::vector<Contender>& all, const Problem& problem) {
  const char* const eigensolver = is_complex(problem.type) ? "heevd" : "syevd";
  for (const Library& lapack : problem.platform.lapacks)
    all.push_back(
        {lapack.name(), is_eigenproblem(problem) ? eigensolver : "gesdd", maker<LapackLoop>(problem, lapack)});
}

}  // namespace bench
