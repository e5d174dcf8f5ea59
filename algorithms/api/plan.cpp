// The routine of <tegula/plan.hpp>: the real call, in a context for a dry run.
#include <tegula/plan.hpp>

#include <fmt/format.h>

#include <cmath>

#include <tegula/tegula.hpp>

#include "algorithms/parts/flops.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/cpu/packed.hpp"
#include "runtime/scalars.hpp"
#include "tiles/defaults.hpp"

namespace tegula {
namespace {

[[noreturn]] void refuse_plan(const std::string& reason) { throw InvalidArgument("plan: " + reason); }

void check_rates(const Machine& machine) {
  const auto expect = [&](std::string_view what, double value, bool may_be_zero = false) {
    if (std::isnan(value) || value < (may_be_zero ? 0 : 1e-9) || value > 1e12)
      refuse_plan(
          fmt::format("the machine's {} is {}, but must be from {} to 1e12", what, value, may_be_zero ? "0" : "1e-9"));
  };
  for (const auto& [name, worker] : {std::pair("core", &machine.core), {"gpu", &machine.gpu}}) {
    expect(fmt::format("{}.gemm", name), worker->gemm);
    expect(fmt::format("{}.memory", name), worker->memory);
    expect(fmt::format("{}.overhead", name), worker->overhead, true);
    for (const auto& [task, share] : worker->shares) expect(fmt::format("{}.shares.{}", name, task), share);
  }
  for (const auto& [name, link] :
       {std::pair("network", machine.network), {"bus", machine.bus}, {"peer", machine.peer}}) {
    expect(fmt::format("{}.bandwidth", name), link.bandwidth);
    expect(fmt::format("{}.latency", name), link.latency, true);
  }
  expect("submission", machine.submission, true);
  expect("copy", machine.copy, true);
}

void take_workers(PlanOptions& options, const Machine& machine) {
  if (options.cpus != 1 || options.gpus != 0) refuse_plan("with a machine, set the cores and GPUs in the machine");
  const int sharing = machine.one_node ? options.ranks : 1;
  if (machine.cpus < sharing) refuse_plan(fmt::format("the machine has {} cores for {} ranks", machine.cpus, sharing));
  options.cpus = machine.cpus / sharing;
  options.gpus = machine.gpus / sharing;
}

PlanOptions settled(PlanOptions options) {
  constexpr int most_ranks = 1 << 24;
  constexpr int most_gpus = 64;
  const Index places = Index{options.grid.rows} * options.grid.cols;
  if (options.ranks == any_count) options.ranks = static_cast<int>(std::clamp<Index>(places, 1, most_ranks));
  if (options.ranks < 1 || options.ranks > most_ranks)
    refuse_plan(fmt::format("ranks is {}, but must be from 1 to {}", options.ranks, most_ranks));
  if (options.machine) take_workers(options, *options.machine);
  if (options.machine) check_rates(*options.machine);
  if (options.machine && options.rank) refuse_plan("a forecast needs the walk of all ranks, and not of one");
  if (options.cpus < 1 || options.gpus > most_gpus || options.gpus < 0)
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
    case Routine::ldl: return ldl(std::move(a)).report();
    case Routine::lu: return lu(std::move(a)).report();
    case Routine::solve: return solve(std::move(a), b).report();
    case Routine::eigh: return eigh(std::move(a), {.vectors = vectors}).report();
    case Routine::svd: return svd(std::move(a), {.u = vectors, .vh = vectors}).report();
  }
  refuse_plan("there is no such routine");
}

/// Its multiply-adds, without what tiles and trees add to them.
double work_of(Routine routine, Index rows, Index cols, const PlanOptions& options) {
  namespace flops = detail::flops;
  const detail::Shape tall{std::max(rows, cols), std::min(rows, cols)};
  const Index vectors = options.vectors ? tall.cols : 0;
  switch (routine) {
    case Routine::qr: return flops::qr(tall) * (options.vectors ? 2 : 1);
    case Routine::ldl:
    case Routine::cholesky: return flops::cholesky(rows);
    case Routine::lu: return flops::lu(tall);
    case Routine::solve:
      return (flops::lu(tall) + flops::product(rows, cols, options.right_hand_sides)) * (rows == cols ? 1 : 2);
    case Routine::eigh: return flops::eigh(rows, vectors);
    default: return flops::svd(tall, detail::tuning::qr_comes_first(tall), vectors, vectors);
  }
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
  if (const double of_tasks = plan.whole.total().flops; plan.whole.forecast && of_tasks > 0)
    plan.whole.forecast->gemm_share *= detail::fma_flops<T> * work_of(routine, rows, cols, options) / of_tasks;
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
