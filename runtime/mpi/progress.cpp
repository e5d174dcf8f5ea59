#include "runtime/mpi/progress.hpp"

#include <dlfcn.h>
#include <starpu_mpi.h>

#include <mutex>
#include <vector>

#include "runtime/engine.hpp"
#include "runtime/environment.hpp"
#include "runtime/replica.hpp"

namespace tegula::detail::progress {
namespace {

/// The thread keeps a receive posted on every communicator that it has seen, so none can be freed while it runs. It is
/// restarted to free them once this many have piled up.
constexpr std::size_t most_retired = 32;

struct State {
  std::mutex mutex;
  MPI_Comm home = MPI_COMM_NULL;  ///< Not null while the thread runs.
  bool watches_finalize = false;
  int users = 0;
  std::vector<MPI_Comm> retired;
};

State& state() {
  static auto* const forever = new State;  // A static context may be destroyed later than any static here.
  return *forever;
}

/// Strides are in bytes and 64 bits wide: StarPU's own matrix type wraps at 2 GiB.
int describe(starpu_data_handle_t handle, unsigned node, MPI_Datatype* type) {
  const auto& tile = *static_cast<const Replica*>(starpu_data_get_interface_on_node(handle, node));
  const int element = static_cast<int>(tile.element);
  const MPI_Aint step = tile.on_spare() ? 0 : element;
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(static_cast<int>(tile.shape.rows), element, step, MPI_BYTE, &column);
  MPI_Type_create_hvector(static_cast<int>(tile.shape.cols), 1, tile.ld * step, column, type);
  MPI_Type_free(&column);
  return MPI_Type_commit(type);
}

void stop(State& s) {
  if (s.home != MPI_COMM_NULL) {
    const Engine::Awake awake(Engine::running(), {});
    starpu_mpi_interface_datatype_unregister(replica_interface().interfaceid);
    starpu_mpi_shutdown_comm(s.home);
    MPI_Comm_free(&s.home);
  }
  for (MPI_Comm& duplicate : s.retired) MPI_Comm_free(&duplicate);
  s.retired.clear();
}

void stop_now() {
  const std::scoped_lock lock(state().mutex);
  stop(state());
}

/// Attributes of `MPI_COMM_SELF` are deleted first thing in `MPI_Finalize`, while MPI still works.
void watch_finalize() {
  const auto on_finalize = [](MPI_Comm, int, void*, void*) {
    stop_now();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

/// StarPU changes the error handler of the communicator that it starts on, and posts receives there. A private one
/// keeps both away from the host. Its size matters only to StarPU's own cache and statistics, which are not used.
void start(State& s) {
  const ScopedEnvironment settings({{"STARPU_MPI_NOBIND", "1"},
                                    {"STARPU_MPI_STATS", "0"},
                                    // Sends wait for their receives, so any limit on them could deadlock.
                                    {"STARPU_MPI_NDETACHED_SEND", "0"}});
  MPI_Comm_dup(MPI_COMM_SELF, &s.home);
  starpu_mpi_init_comm(nullptr, nullptr, 0, s.home);
  starpu_mpi_interface_datatype_node_register(replica_interface().interfaceid, describe,
                                              [](MPI_Datatype* type) { MPI_Type_free(type); });
  Engine::running().before_shutdown(stop_now);
  if (!std::exchange(s.watches_finalize, true)) watch_finalize();
}

}  // namespace

void join(MPI_Comm duplicate) {
  State& s = state();
  const std::scoped_lock lock(s.mutex);
  if (s.users == 0 && s.retired.size() >= most_retired) stop(s);
  if (s.home == MPI_COMM_NULL) start(s);
  starpu_mpi_comm_register(duplicate);
  ++s.users;
}

void retire(MPI_Comm duplicate, bool joined) {
  State& s = state();
  const std::scoped_lock lock(s.mutex);
  s.retired.push_back(duplicate);
  if (joined) --s.users;
}

// The thread polls without rest, and would otherwise take half of a worker's core. MPI has no standard way to ask for
// this; Open MPI has the function below.
std::shared_ptr<void> yield_when_idle() {
  static const auto set = reinterpret_cast<bool (*)(bool)>(dlsym(RTLD_DEFAULT, "opal_progress_set_yield_when_idle"));
  static std::mutex mutex;
  static int users = 0;
  static bool before = false;
  if (set == nullptr) return nullptr;

  const std::scoped_lock lock(mutex);
  if (users++ == 0) before = set(true);
  return {nullptr, [](void*) {
            const std::scoped_lock leaving(mutex);
            if (--users == 0) set(before);
          }};
}

}  // namespace tegula::detail::progress
