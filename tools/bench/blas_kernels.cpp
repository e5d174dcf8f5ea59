#include "blas_kernels.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace bench {
namespace {

const char* best_kernels() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2")) return "Haswell";
#endif
  return nullptr;
}

}  // namespace

void insist_on_fast_blas_kernels(char* const* argv) {
  constexpr auto variable = "OPENBLAS_CORETYPE";
  const auto in_use = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_corename"));
  if (std::getenv(variable) != nullptr || in_use == nullptr || std::string_view(in_use()) != "Prescott") return;
  if (best_kernels() != nullptr && ::setenv(variable, best_kernels(), 0) == 0) ::execv("/proc/self/exe", argv);
}

}  // namespace bench
