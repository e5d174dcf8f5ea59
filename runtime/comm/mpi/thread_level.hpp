// When, and on which thread, MPI may be called.
#pragma once

#include "runtime/comm/communicator.hpp"

namespace tegula::detail {

/// Throws unless MPI is running in this process, at a thread level that admits the calling thread. Ends the process if
/// another thread holds a permit, and the level is below `MPI_THREAD_MULTIPLE`.
Communicator::Permit enter_mpi();

}  // namespace tegula::detail
