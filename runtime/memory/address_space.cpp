#include "runtime/memory/address_space.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

namespace tegula::detail::address_space {
namespace {

constexpr std::size_t malloc_arena = std::size_t{64} << 20;
constexpr std::size_t blas_buffer = std::size_t{128} << 20;  // OpenBLAS's on x86-64, the largest of them.

}  // namespace

std::size_t room() {
  rlimit all{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  if (all.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY) return SIZE_MAX;

  std::size_t all_pages = 0;
  std::size_t data_pages = 0;
  std::size_t skipped = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> skipped >> skipped >> skipped >> skipped >> data_pages;
  const auto left = [](const rlimit& limit, std::size_t pages) -> std::size_t {
    const std::size_t used = (pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE))) + (2 * malloc_arena);
    return limit.rlim_cur - std::min<rlim_t>(limit.rlim_cur, used);
  };
  return std::min(left(all, all_pages), left(data, data_pages));
}

std::size_t per_thread() {
  pthread_attr_t defaults;
  std::size_t stack = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stack);
  pthread_attr_destroy(&defaults);
  return stack + malloc_arena + blas_buffer;
}

}  // namespace tegula::detail::address_space
