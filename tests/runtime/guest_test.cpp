#include <dlfcn.h>
#include <linux/mempolicy.h>
#include <omp.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "runtime/context/machine.hpp"
#include "runtime/device/devices.hpp"
#include "runtime/memory/pool.hpp"
#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

void work(const Context& context) { (void)qr(random<double>(context, 24, 24, 1, {8})); }

/// The threads of this process, other than the caller, that want a processor right now.
int runnable_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(task.path() / "stat"), status);
    if (task.path().filename() != std::to_string(gettid()) && status.find(") R") != std::string::npos) ++count;
  }
  return count;
}

TEST(Guest, SleepsBetweenCalls) {
  work(ctx());
  int quiet = 0;
  for (int look = 0; look < 2000 && quiet < 20; ++look) {
    quiet = runnable_threads() == 0 ? quiet + 1 : 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  EXPECT_EQ(quiet, 20);
}

TEST(Guest, LeavesTheBlasThreadCount) {
  const auto get = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
  const auto set = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "openblas_set_num_threads"));
  if (get == nullptr || set == nullptr) GTEST_SKIP() << "the BLAS is not OpenBLAS";
  const int before = get();
  set(3);
  const int chosen = get();
  const int team = omp_get_max_threads();
  const auto kind = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_parallel"));
  const auto threads = [&, on_openmp = kind() == 2](Index, Index) { return on_openmp ? omp_get_max_threads() : get(); };
  for (const Index n : {1, 16}) EXPECT_EQ(norm(generate<double>(ctx(), n, n, threads, {4}), Norm::max), 1);
  EXPECT_EQ(get(), chosen);
  EXPECT_EQ(omp_get_max_threads(), team);
  set(before);
}

TEST(Guest, SpreadsLargeTilesOverNumaNodes) {
  detail::Pool pool(detail::devices::host);
  pool.interleave_over({detail::machine::topology().numa_nodes.front().id});
  const auto buffer = pool.allocate(1 << 20, {}, detail::Pool::Use::later);
  int policy = -1;
  const bool known = syscall(SYS_get_mempolicy, &policy, nullptr, 0, buffer.data, MPOL_F_ADDR) == 0;
  pool.release(buffer);
  pool.free_cache();
  if (!known) GTEST_SKIP() << "the kernel has no NUMA, or this process may not ask";
  EXPECT_EQ(policy, MPOL_INTERLEAVE);
}

/// What a host program could notice of the process.
std::string process_state() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::string state = std::to_string(CPU_COUNT(&allowed));
  for (const int signal : {SIGINT, SIGSEGV, SIGABRT, SIGTRAP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    state += " " + std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler));
  }
  for (char** variable = environ; *variable != nullptr; ++variable) state += *variable;
  return state;
}

// Taken before any context exists, so that the start of the runtime is covered too.
const std::string state_at_start = process_state();

TEST(Guest, LeavesAffinitySignalHandlersAndEnvironment) {
  const std::string before =
      ctx().ranks() == 1 && ctx().gpus() == 0 ? state_at_start : process_state();  // MPI and CUDA may change them.
  work(make_context(options()));
  EXPECT_EQ(process_state(), before);
}

TEST(Guest, PrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  work(make_context(options()));
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
}

TEST(Guest, RunsOnlyWhereItIsTold) {
  const int processor = sched_getcpu();
  const Context context({.gpus = 0, .cpu_ids = {processor}});
  EXPECT_EQ(context.cpus(), 1);
  EXPECT_EQ(context.gpus(), 0);
  std::mutex mutex;
  std::set<std::pair<std::thread::id, int>> places;
  const auto note = [&](Index, Index) {
    const std::scoped_lock lock(mutex);
    places.emplace(std::this_thread::get_id(), sched_getcpu());
    return 0.0;
  };
  (void)generate<double>(context, 64, 64, note, {4});
  EXPECT_THAT(places, testing::ElementsAre(testing::Pair(testing::_, processor)));
}

TEST(Guest, TakesCallsFromSeveralThreadsOnSharedObjects) {
  const Context context(options());
  const Dense a = noise(Type::f64, 30, 14);
  auto array = array_of<double>(a);
  const auto owned = matrix_of<double>(a, {8}, context);
  const auto f = qr(overwrite(view(context, array.data(), 30, 14)), {.tile = 8});
  const auto use = [&](unsigned seed) {
    const Dense b = noise(Type::f64, 30, 2, seed);
    expect_solution(Type::f64, a, b, dense_of(f.solve(matrix_of<double>(b, {}, context))));
    expect_qr(a, qr(owned));
    work(Context(options()));
  };
  std::vector<std::future<void>> threads;
  for (const unsigned seed : {1U, 2U, 3U, 4U}) threads.push_back(std::async(std::launch::async, use, seed));
  for (auto& thread : threads) thread.get();
}

}  // namespace
}  // namespace tegula::test
