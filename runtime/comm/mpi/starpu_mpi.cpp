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
  std::shared_ptr<StarpuMpi> instance;
  bool is_starting = false;
  bool stops_with_mpi = false;
};

}  // namespace

// `MPI_Finalize` begins by deleting the attributes of `MPI_COMM_SELF`.
void StarpuMpi::stop_with_mpi() {
  const auto on_delete = [](MPI_Comm, int, void*, void*) {
    auto& running = process_wide<Running>();
    const std::scoped_lock lock(running.mutex);
    if (running.instance) std::exchange(running.instance, nullptr)->stop();
    running.is_starting = true;  // So that nothing starts it again.
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

void StarpuMpi::stop_if_unused() {
  auto& running = process_wide<Running>();
  const std::scoped_lock lock(running.mutex);
  if (running.instance.use_count() == 1 && !running.instance->engine_->is_awake())
    std::exchange(running.instance, nullptr)->stop();
}

// To wait for another thread that is starting it could be a deadlock, since the ranks may differ in their order.
std::shared_ptr<StarpuMpi> StarpuMpi::join(MPI_Comm comm, const ProgressThread& thread) {
  stop_if_unused();
  auto& running = process_wide<Running>();
  std::unique_lock lock(running.mutex);
  std::shared_ptr<StarpuMpi> instance = running.instance;
  const bool may_start = !instance && !std::exchange(running.is_starting, true);
  lock.unlock();

  const Index id = instance ? static_cast<Index>(instance->comm_.id() / 2) : -1;
  std::array<Index, 3> most{instance || may_start ? 0 : 1, id, -id};
  MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT64_T, MPI_MAX, comm);
  const bool agreed = most[0] == 0 && most[1] == -most[2];
  if (!may_start) return agreed ? instance : nullptr;

  if (agreed) instance = std::make_shared<StarpuMpi>(comm, thread);
  lock.lock();
  running.instance = instance;
  running.is_starting = false;
  if (agreed && !std::exchange(running.stops_with_mpi, true)) stop_with_mpi();
  return instance;
}

std::vector<int> StarpuMpi::translate(MPI_Comm other) const {
  int size = 0;
  int rank = 0;
  MPI_Comm_size(other, &size);
  MPI_Comm_rank(comm(), &rank);
  std::vector<int> ranks(static_cast<std::size_t>(size));
  MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, other);
  return ranks;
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

void StarpuMpi::stop() {
  has_stopped_ = true;
  starpu_mpi_shutdown_comm(comm());
}

// StarPU asks the same, and does not tell the answer.
bool StarpuMpi::reads_devices() {
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0 && starpu_getenv_number("STARPU_MPI_GPUDIRECT") != 0;
#else
  return false;
#endif
}

}  // namespace tegula::detail
