#include "cusolver.hpp"

#include <cusolverDn.h>

#include "cuda_support.hpp"

namespace bench {

Cusolver::Cusolver() {
  cusolverDnHandle_t new_handle = nullptr;
  require(cusolverDnCreate(&new_handle), "cusolverDnCreate");
  handle.reset(new_handle, cusolverDnDestroy);
  cusolverDnParams_t new_params = nullptr;
  require(cusolverDnCreateParams(&new_params), "cusolverDnCreateParams");
  params.reset(new_params, cusolverDnDestroyParams);
}

std::string cusolver_version() {
  const auto part = [](libraryPropertyType which) {
    int value = 0;
    require(cusolverGetProperty(which, &value), "cusolverGetProperty");
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace bench
