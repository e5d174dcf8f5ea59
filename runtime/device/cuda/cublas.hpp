// cuBLAS is most of a gigabyte, so it is loaded only once there is a GPU to use.
#pragma once

#include <cublas_v2.h>

namespace tegula::detail {

/// Its handle from `dlopen`. Throws `ResourceError` if it cannot be loaded. The simulated devices have their own.
void* cublas_library();

/// Throws `ResourceError` if there is no such routine.
void* cublas_symbol(const char* name);

/// Throws a `ResourceError` that names `what`, unless the status is success.
void check_cublas(cublasStatus_t status, const char* what);

}  // namespace tegula::detail

/// A routine of cuBLAS, which is looked up at its first call.
#define TEGULA_CUBLAS(name)                                                                               \
  [](auto... arguments) {                                                                                 \
    static auto* const routine = reinterpret_cast<decltype(&name)>(tegula::detail::cublas_symbol(#name)); \
    return routine(arguments...);                                                                         \
  }
