// Contexts, and what calls report.
#ifdef TEGULA_MPI
#include <tegula/mpi.hpp>
#endif

#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

using namespace nb::literals;

nb::dict dict_of(auto&&... items) {
  return nb::cast<nb::dict>(nb::dict().type()(std::forward<decltype(items)>(items)...));
}

/// A call runs without the GIL, so this is when Python gets to see a Ctrl-C.
void hear_progress(const Progress& now) {
  with_gil([&] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::module_::import_("tegula._progress").attr("hear")(now.routine, now.stage, now.seconds, now.fraction);
  });
}

/// `communicator` is Fortran's handle.
Context context_over(std::optional<int> communicator, ContextOptions options) {
  options.progress = hear_progress;
  if (!communicator) return Context(options);
#ifdef TEGULA_MPI
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) return Context(MPI_Comm_f2c(*communicator), options);
  throw ResourceError("mpi4py has not started the MPI that Tegula was built with, which is " + build_info().mpi);
#else
  throw ResourceError(
      "this Tegula was built without MPI, as its wheels are. Install it from source where there is one");
#endif
}

nb::dict plan_of(Routine routine, Index rows, Index cols, PlanOptions options,
                 const std::optional<std::string>& model) {
  const Plan made = without_gil([&] {
    options.progress = hear_progress;
    if (model) options.machine = machine(*model, options.type);
    return plan(routine, rows, cols, options);
  });
  const Plan::Load all = made.whole.total();
  const auto& forecast = made.whole.forecast;
  return dict_of("method"_a = made.method, "tile"_a = nb::make_tuple(made.tile.rows, made.tile.cols),
                 "grid"_a = nb::make_tuple(made.grid.rows, made.grid.cols), "most_memory"_a = made.whole.most().memory,
                 "tasks"_a = all.tasks, "flops"_a = all.flops, "messages"_a = all.messages,
                 "bytes_sent"_a = all.bytes_sent,
                 "seconds"_a = forecast ? std::optional(forecast->seconds) : std::nullopt);
}

}  // namespace

nb::dict to_dict(const Report& r) {
  nb::list stages;
  for (const auto& [name, seconds] : r.stages) stages.append(nb::make_tuple(name, seconds));
  return dict_of("method"_a = r.method, "tile"_a = nb::make_tuple(r.tile.rows, r.tile.cols),
                 "grid"_a = nb::make_tuple(r.grid.rows, r.grid.cols), "seconds"_a = r.seconds, "stages"_a = stages,
                 "cpu_tasks"_a = r.cpu_tasks, "cuda_tasks"_a = r.cuda_tasks, "messages"_a = r.messages,
                 "bytes_sent"_a = r.bytes_sent, "memory"_a = r.memory, "most_memory"_a = r.most_memory,
                 "tf32"_a = r.tf32, "sweeps"_a = r.sweeps, "krylov_steps"_a = r.krylov_steps,
                 "real_arithmetic"_a = r.real_arithmetic);
}

nb::dict to_dict(const SolveInfo& info) {
  const auto& inertia = info.inertia();
  return dict_of("rank"_a = info.rank(), "rcond"_a = info.rcond(), "error_bound"_a = info.error_bound(),
                 "backward_error"_a = info.backward_error(), "refinements"_a = info.refinements(),
                 "fallback"_a = info.fallback(), "report"_a = to_dict(info.report()),
                 "inertia"_a = inertia ? nb::object(nb::make_tuple(inertia->positive, inertia->negative, inertia->zero))
                                       : nb::none());
}

nb::dict to_dict(const BatchInfo& info) {
  std::vector<std::int8_t> statuses;
  statuses.reserve(info.statuses().size());
  for (const Status status : info.statuses()) statuses.push_back(static_cast<std::int8_t>(status));
  return dict_of("statuses"_a = to_numpy(statuses), "report"_a = to_dict(info.report()));
}

void bind_context(nb::module_& m) {
  nb::class_<Context>(m, "Context")
      .def_prop_ro("rank", &Context::rank)
      .def_prop_ro("ranks", &Context::ranks)
      .def_prop_ro("cpus", &Context::cpus)
      .def_prop_ro("gpus", &Context::gpus)
      .def("cancel", [](const Context& context) { context.cancel(); })
      .def("free_caches", &Context::free_caches, WithoutGil())
      .def("write_trace", &write_trace, WithoutGil());
  m.def("context_over", &context_over, "communicator"_a.none(), "options"_a, WithoutGil());
  m.def("plan", &plan_of, "routine"_a, "rows"_a, "cols"_a, "options"_a, "machine"_a.none());
  m.def("build_info", [] {
    const BuildInfo b = build_info();
    return dict_of("version"_a = b.version, "starpu"_a = b.starpu, "blas"_a = b.blas, "simd"_a = b.simd,
                   "mpi"_a = b.mpi, "cuda"_a = b.cuda);
  });
}

}  // namespace tegula::python
