// ARPACK's restarted Lanczos, with the settings of SciPy's `eigsh` and `svds`: on A, or on A^T A. Unlike those, the
// first reads only one triangle, which is faster.

#include <array>
#include <cmath>

#include "jobs/few.hpp"
#include "trials.hpp"

namespace bench {
namespace {

template <std::floating_point R>
class Arpack final : public LapackTrial {
 public:
  Arpack(const Problem& source, const Library& arpack, const Library& blas)
      : LapackTrial(source, {}, blas),
        iterate_(arpack.routine("?saupd", type)),
        extract_(arpack.routine("?seupd", type)) {}

  void run() override {
    constexpr int most_restarts = 100'000;
    const R tolerance = 0;
    std::array<int, 11> settings{1, 0, most_restarts, 1, 0, 0, 1};
    std::array<int, 11> places{};
    std::vector<int> selected(width_);
    const auto call = [&](const Routine& routine, auto&&... first) {
      routine(first..., "I", n, "LA", count_, &tolerance, residual_.data(), width_, basis_.data(), n, settings.data(),
              places.data(), vectors_.data(), work_.data(), std::ssize(work_));
    };
    int request = 0;
    for (call(iterate_, &request); std::abs(request) == 1; call(iterate_, &request))
      multiply(&vectors_[places[0] - 1], &vectors_[places[1] - 1]);
    call(extract_, 1, "A", selected.data(), values_.data(), right_.data(), n, &tolerance);
    if (!wants_pairs(problem)) find_left_vectors();
  }

  double error() override {
    return few_error(problem, {values_.begin(), values_.end()}, {wants_pairs(problem) ? &right_ : &left_}, {&right_});
  }

 private:
  void multiply(const R* x, R* y) {
    if (wants_pairs(problem)) return symv_.without_info("L", n, &one, a.data(), n, x, 1, &zero, y, 1);
    gemv_.without_info("N", n, n, &one, a.data(), n, x, 1, &zero, left_.data(), 1);
    gemv_.without_info("T", n, n, &one, a.data(), n, left_.data(), 1, &zero, y, 1);
  }

  /// Also turns the squares, which ascend, into singular values.
  void find_left_vectors() {
    R* const v = static_cast<R*>(right_.data());
    std::ranges::reverse(values_);
    for (Index j = 0; j < count_ / 2; ++j) std::swap_ranges(v + (j * n), v + ((j + 1) * n), v + ((count_ - 1 - j) * n));
    lapack.routine("?gemm", type).without_info("N", "N", n, count_, n, &one, a.data(), n, v, n, &zero, left_.data(), n);
    for (R& value : values_) value = std::sqrt(value);
    left_.for_each([&](Index /*i*/, Index j, auto& entry) { entry /= values_[j]; });
  }

  static constexpr R zero = 0;
  static constexpr R one = 1;

  Routine iterate_;
  Routine extract_;
  Routine symv_ = lapack.routine("?symv", type);
  Routine gemv_ = lapack.routine("?gemv", type);
  Index count_ = few_count(problem);
  Index width_ = std::min(n, std::max<Index>((2 * count_) + 1, 20));
  std::vector<R> residual_ = std::vector<R>(n);
  std::vector<R> basis_ = std::vector<R>(n * width_);
  std::vector<R> vectors_ = std::vector<R>(3 * n);
  std::vector<R> work_ = std::vector<R>(width_ * (width_ + 8));
  std::vector<R> values_ = std::vector<R>(count_);
  HostArray left_{type, {n, count_}};
  HostArray right_{type, {n, count_}};
};

}  // namespace

void add_arpack(std::vector<Contender>& all, const Problem& problem) {
  const std::optional<Library>& arpack = problem.platform.arpack;
  if (!arpack || is_complex(problem.type) || few_count(problem) == problem.shape.rows) return;
  for (const Library& blas : problem.platform.lapacks) {
    all.push_back({"ARPACK", "saupd on " + blas.name(),
                   [&problem, library = *arpack, blas](const Tuning&) -> std::unique_ptr<Trial> {
                     if (problem.type == Type::f32) return std::make_unique<Arpack<float>>(problem, library, blas);
                     return std::make_unique<Arpack<double>>(problem, library, blas);
                   }});
  }
}

}  // namespace bench
