#include "runtime/device/cuda/cublas.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <tegula/error.hpp>

namespace tegula::detail {

void* cublas_symbol(const char* name) {
  void* const symbol = dlsym(cublas_library(), name);
  if (symbol == nullptr) throw ResourceError(fmt::format("this cuBLAS has no {}", name));
  return symbol;
}

void check_cublas(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const char* const reason = TEGULA_CUBLAS(cublasGetStatusString)(status);
  throw ResourceError(fmt::format("cuBLAS failed in {}: {}", what, reason));
}

}  // namespace tegula::detail
