// StarPU's MPI thread. It is one per process, and lives from the first context with several ranks to `MPI_Finalize`.
#pragma once

#include <mpi.h>

#include <memory>

namespace tegula::detail::progress {

/// Starts the thread if need be, and lets it use `duplicate`.
void join(MPI_Comm duplicate);

/// Takes over a duplicate that is no longer used. Calls no MPI function.
void retire(MPI_Comm duplicate, bool joined);

/// Makes MPI give up the core whenever it polls in vain, until the result is destroyed.
std::shared_ptr<void> yield_when_idle();

}  // namespace tegula::detail::progress
