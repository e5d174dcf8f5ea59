#include "runtime/comm/mpi/starpu_mpi.hpp"

#include <starpu_mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>
#include <mutex>

#include "runtime/comm/mpi/transport.hpp"
#include "runtime/context/fork.hpp"
#include "runtime/executors/engine.hpp"

namespace tegula::detail {
namespace {

struct Running {
  std::mutex mutex;
  std::weak_ptr<StarpuMpi> instance;
  MPI_Comm comm = MPI_COMM_NULL;  ///< Until it has stopped, which may be before or after its instance goes.
  bool stops_with_mpi = false;
};

void stop() {
  auto& running = process_wide<Running>();
  const std::scoped_lock lock(running.mutex);
  if (running.comm != MPI_COMM_NULL) starpu_mpi_shutdown_comm(std::exchange(running.comm, MPI_COMM_NULL));
}

/// `MPI_Finalize` begins by deleting the attributes of `MPI_COMM_SELF`.
void stop_with_mpi() {
  const auto on_delete = [](MPI_Comm, int, void*, void*) {
    stop();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

}  // namespace

std::optional<StarpuMpi::Share> StarpuMpi::join(MPI_Comm comm, const ProgressThread& thread) {
  std::shared_ptr<StarpuMpi> instance;  // If it is the last, it must go after the lock.
  auto& running = process_wide<Running>();
  // To wait for a thread that is making another context could be a deadlock, since the ranks may differ in their order.
  const std::unique_lock lock(running.mutex, std::try_to_lock);
  if (lock) instance = running.instance.lock();
  const bool is_busy = !lock || (!instance && running.comm != MPI_COMM_NULL);
  const Index id = instance ? static_cast<Index>(instance->comm_.id() / 2) : -1;
  std::array<Index, 4> most{is_busy ? 1 : 0, id, -id, instance ? instance->contexts_ : 0};
  MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT64_T, MPI_MAX, comm);
  if (most[0] != 0 || most[1] != -most[2]) return std::nullopt;

  if (!instance) {
    running.instance = instance = std::make_shared<StarpuMpi>(comm, thread);
    running.comm = instance->comm();
    if (!std::exchange(running.stops_with_mpi, true)) stop_with_mpi();
  }
  instance->contexts_ = most[3] + 1;
  int size = 0;
  int rank = 0;
  MPI_Comm_size(comm, &size);
  MPI_Comm_rank(instance->comm(), &rank);
  std::vector<int> ranks(static_cast<std::size_t>(size));
  MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, comm);
  return Share{instance, std::move(ranks), most[3]};
}

StarpuMpi::StarpuMpi(MPI_Comm comm, const ProgressThread& thread) : engine_(thread.engine), comm_(comm) {
  Engine::start_threads(thread.processors, [this] { starpu_mpi_init_comm(nullptr, nullptr, 0, comm_.get()); });
  MPI_Comm_set_errhandler(comm_.get(), MPI_ERRORS_ARE_FATAL);  // It has changed that.
  const auto describe = [](starpu_data_handle_t handle, unsigned node, MPI_Datatype* type) {
    *type = datatype_of(on_node(handle, static_cast<int>(node)));
    return 0;
  };
  starpu_mpi_interface_datatype_node_register(replica_interface().interfaceid, describe,
                                              [](MPI_Datatype* type) { MPI_Type_free(type); });
}

StarpuMpi::~StarpuMpi() { stop(); }

// StarPU asks the same, and does not tell the answer.
bool StarpuMpi::reads_devices() {
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0 && starpu_getenv_number("STARPU_MPI_GPUDIRECT") != 0;
#else
  return false;
#endif
}

}  // namespace tegula::detail
