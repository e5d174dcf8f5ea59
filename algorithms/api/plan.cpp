// The routine of <tegula/plan.hpp>: the real call, in a context for a dry run.
#include <tegula/plan.hpp>

#include <fmt/format.h>

#include <tegula/tegula.hpp>

#include "codelets/cpu/packed.hpp"
#include "tiles/defaults.hpp"

namespace tegula {
namespace {

[[noreturn]] void refuse_plan(const std::string& reason) { throw InvalidArgument("plan: " + reason); }

PlanOptions settled(PlanOptions options) {
  constexpr int most_ranks = 1 << 24;
  const Index places = Index{options.grid.rows} * options.grid.cols;
  if (options.ranks == any_count) options.ranks = static_cast<int>(std::clamp<Index>(places, 1, most_ranks));
  if (options.ranks < 1 || options.ranks > most_ranks)
    refuse_plan(fmt::format("ranks is {}, but must be from 1 to {}", options.ranks, most_ranks));
  if (options.cpus < 1 || options.gpus < 0)
    refuse_plan(fmt::format("a rank cannot have {} cores and {} GPUs", options.cpus, options.gpus));
  if (options.rank && (*options.rank < 0 || *options.rank >= options.ranks))
    refuse_plan(fmt::format("there is no rank {} among {}", *options.rank, options.ranks));
  detail::check({options.tile, options.grid}, options.ranks);
  return options;
}

template <Scalar T>
Report make_call(Routine routine, Matrix<T> a, const Matrix<T>& b, const PlanOptions& options) {
  const Vectors vectors = options.vectors ? Vectors::thin : Vectors::none;
  switch (routine) {
    case Routine::qr: {
      detail::Planner& planner = *a.context().impl()->planner();
      const Qr<T> factors = qr(std::move(a));
      if (options.vectors) planner.next_stage("q");
      if (options.vectors) (void)factors.q();
      return factors.report();
    }
    case Routine::cholesky: return cholesky(std::move(a)).report();
    case Routine::lu: return lu(std::move(a)).report();
    case Routine::solve: return solve(std::move(a), b).report();
    case Routine::eigh: return eigh(std::move(a), {.vectors = vectors}).report();
    case Routine::svd: return svd(std::move(a), {.u = vectors, .vh = vectors}).report();
  }
  refuse_plan("there is no such routine");
}

template <Scalar T>
Plan plan_in(Routine routine, Index rows, Index cols, const PlanOptions& options) {
  const Context context(std::make_shared<detail::ContextImpl>(options, detail::cpu::simd::micro_panel_bytes()));
  detail::Planner& planner = *context.impl()->planner();
  const Distribution distribution{options.tile, options.grid};
  Matrix<T> a(context, rows, cols, distribution);
  const Matrix<T> b(context, rows, routine == Routine::solve ? options.right_hand_sides : 0, distribution);
  (void)planner.take();

  const Report report = make_call(routine, std::move(a), b, options);
  Plan plan = planner.take();
  plan.method = report.method;
  plan.tile = report.tile;
  plan.grid = report.grid;
  if (report.stages.empty()) plan.stages.front().name = report.method;
  return plan;
}

}  // namespace

Plan plan(Routine routine, Index rows, Index cols, const PlanOptions& options) {
  switch (options.type) {
    case Type::f32: return plan_in<float>(routine, rows, cols, settled(options));
    case Type::f64: return plan_in<double>(routine, rows, cols, settled(options));
    case Type::c64: return plan_in<std::complex<float>>(routine, rows, cols, settled(options));
    case Type::c128: return plan_in<std::complex<double>>(routine, rows, cols, settled(options));
  }
  refuse_plan("there is no such type");
}

}  // namespace tegula
