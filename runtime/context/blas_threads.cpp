#include "runtime/context/blas_threads.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/context/fork.hpp"

namespace tegula::detail {
namespace {

/// Null unless the library that has it is loaded.
template <class Function>
Function* loaded(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

enum class OpenBlas { serial, pthreads, openmp };  // As it numbers them.

OpenBlas openblas() {
  static auto* const kind = loaded<int()>("openblas_get_parallel");
  return kind == nullptr ? OpenBlas::serial : static_cast<OpenBlas>(kind());
}

/// Sets a count if it is another, and returns what it was.
template <class Count>
int exchange_count(Count (*get)(), void (*set)(Count), int count) {
  if (get == nullptr || set == nullptr) return count;
  const auto before = static_cast<int>(get());
  if (before != count) set(count);
  return before;
}

/// The calling thread's counts for OpenMP, MKL and BLIS. MKL's is zero where the thread follows the global one.
std::array<int, 3> exchange_thread_counts(std::array<int, 3> counts) {
  static auto* const get_openmp = openblas() == OpenBlas::openmp ? loaded<int()>("omp_get_max_threads") : nullptr;
  static auto* const set_openmp = loaded<void(int)>("omp_set_num_threads");
  static auto* const exchange_mkl = loaded<int(int)>("MKL_Set_Num_Threads_Local");
  static auto* const get_blis = loaded<std::int64_t()>("bli_thread_get_num_threads");
  static auto* const set_blis = loaded<void(std::int64_t)>("bli_thread_set_num_threads");
  return {exchange_count(get_openmp, set_openmp, counts[0]), exchange_mkl == nullptr ? 0 : exchange_mkl(counts[1]),
          exchange_count(get_blis, set_blis, counts[2])};
}

int exchange_process_count(int count) {
  static auto* const get = openblas() == OpenBlas::pthreads ? loaded<int()>("openblas_get_num_threads") : nullptr;
  static auto* const set = loaded<void(int)>("openblas_set_num_threads");
  return exchange_count(get, set, count);
}

struct SerialCalls {
  std::mutex mutex;
  int count = 0;
  int threads_before = 1;
};

}  // namespace

SerialBlas::SerialBlas() : before_(exchange_thread_counts({1, 1, 1})) {
  auto& calls = process_wide<SerialCalls>();
  const std::scoped_lock lock(calls.mutex);
  if (calls.count++ == 0) calls.threads_before = exchange_process_count(1);
}

SerialBlas::~SerialBlas() {
  exchange_thread_counts(before_);
  auto& calls = process_wide<SerialCalls>();
  const std::scoped_lock lock(calls.mutex);
  if (--calls.count == 0) exchange_process_count(calls.threads_before);
}

void SerialBlas::on_worker() { [[maybe_unused]] thread_local const auto before = exchange_thread_counts({1, 1, 1}); }

void reserve_blas_buffers(int threads) {
  auto* const take = loaded<void*(int)>("blas_memory_alloc");
  auto* const give_back = loaded<void(void*)>("blas_memory_free");
  if (take == nullptr || give_back == nullptr) return;
  std::vector<void*> buffers(static_cast<std::size_t>(threads));
  for (void*& buffer : buffers) buffer = take(0);
  for (void* buffer : buffers) give_back(buffer);
}

}  // namespace tegula::detail
