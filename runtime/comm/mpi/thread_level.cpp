#include "runtime/comm/mpi/thread_level.hpp"

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <tuple>

#include <tegula/error.hpp>

#include "runtime/context/fork.hpp"

namespace tegula::detail {

Communicator::Permit enter_mpi() {
  if (is_forked()) throw ResourceError("a forked child cannot use a context over MPI");
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (initialized == 0 || finalized != 0)
    throw InvalidArgument("a context over MPI works only between MPI_Init and MPI_Finalize");

  int level = 0;
  int on_main = 0;
  MPI_Query_thread(&level);
  if (level == MPI_THREAD_MULTIPLE) return {};
  MPI_Is_thread_main(&on_main);
  if (level < MPI_THREAD_SERIALIZED && on_main == 0) {
    throw InvalidArgument(
        "only the thread that started MPI may use a context over it, unless MPI_Init_thread has provided "
        "MPI_THREAD_SERIALIZED or more");
  }

  // Which of two threads comes second differs from rank to rank, so neither waiting nor throwing could end well.
  Communicator::Permit permit(process_wide<std::recursive_mutex>(), std::try_to_lock);
  if (permit) return permit;
  std::ignore = std::fputs("tegula: two threads use contexts over MPI at once, without MPI_THREAD_MULTIPLE\n", stderr);
  std::abort();
}

}  // namespace tegula::detail
