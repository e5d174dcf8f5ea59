// Contexts of the C interface: making them, watching their calls, and cancelling.
#include <fmt/format.h>

#include <cmath>

#include "interop/c/call.hpp"

#ifdef TEGULA_MPI
#include <tegula/mpi.hpp>
#endif

namespace tegula::c {
namespace {

template <class Make>
tegula_status create(tegula_context** out, int cpus, int gpus, const Make& make) {
  return guarded([&] {
    if (out == nullptr) throw InvalidArgument("the place for the context is null");
    *out = nullptr;
    const auto observer = std::make_shared<Observer>();
    const ContextOptions options{.cpus = cpus,
                                 .gpus = gpus,
                                 .progress = [observer](const Progress& progress) { observer->report(progress); },
                                 .progress_seconds = 0};  // The observer keeps the interval.
    *out = new tegula_context{observer, make(options)};
  });
}

}  // namespace
}  // namespace tegula::c

using namespace tegula;
using namespace tegula::c;

tegula_status tegula_create(tegula_context** context, int cpus, int gpus) {
  return create(context, cpus, gpus, [](const ContextOptions& options) { return Context(options); });
}

tegula_status tegula_create_on_fortran_comm(tegula_context** context, [[maybe_unused]] int comm, int cpus, int gpus) {
  return create(context, cpus, gpus, [&]([[maybe_unused]] const ContextOptions& options) -> Context {
#ifdef TEGULA_MPI
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return Context(started != 0 && ended == 0 ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, options);
#else
    throw ResourceError("this build of Tegula has no MPI");
#endif
  });
}

void tegula_destroy(tegula_context* context) { delete context; }

tegula_status tegula_set_progress(tegula_context* context, tegula_progress_callback callback, void* user,
                                  double seconds) {
  return guarded([&] {
    begin_call(context);
    if (!std::isgreaterequal(seconds, 0.0))  // Unlike `>=`, it springs no trap of the host's.
      throw InvalidArgument(fmt::format("the seconds between reports are {}, but must be zero or more", seconds));
    *context->observer = {callback, user, seconds};
  });
}

// It leaves the message alone: a signal handler may not touch thread-local storage.
void tegula_cancel(tegula_context* context) {
  if (context != nullptr) context->context.cancel();
}
