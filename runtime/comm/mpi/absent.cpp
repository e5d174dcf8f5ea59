// The ranks of a build without MPI.
#include <tegula/error.hpp>

#include "runtime/comm/communicator.hpp"

namespace tegula::detail {

std::unique_ptr<Communicator> duplicate(const void* /*communicator*/) {
  throw ResourceError("this build of Tegula has no MPI");
}

std::string mpi_version() { return {}; }

}  // namespace tegula::detail
