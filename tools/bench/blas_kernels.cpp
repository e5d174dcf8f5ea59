#include "blas_kernels.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace bench {
namespace {

const char* faster_kernels([[maybe_unused]] std::string_view chosen) {
#ifdef __x86_64__
  const bool sse = chosen == "Prescott";
  if (__builtin_cpu_supports("avx512vl") && (sse || chosen == "Haswell" || chosen == "Zen")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && sse) return "Haswell";
#endif
  return nullptr;
}

}  // namespace

void insist_on_fast_blas_kernels(char* const* argv) {
  constexpr auto variable = "OPENBLAS_CORETYPE";
  const auto in_use = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_corename"));
  if (std::getenv(variable) != nullptr || in_use == nullptr) return;
  const char* const faster = faster_kernels(in_use());
  if (faster != nullptr && ::setenv(variable, faster, 0) == 0) ::execv("/proc/self/exe", argv);
}

}  // namespace bench
