#include <dlfcn.h>
#include <fmt/format.h>

#include <tegula/error.hpp>

#include "runtime/device/cuda/cublas.hpp"

namespace tegula::detail {

void* cublas_library() {
  static void* const library = [] {
    void* const loaded = dlopen(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (loaded == nullptr) throw ResourceError(fmt::format("cuBLAS cannot be loaded: {}", dlerror()));
    return loaded;
  }();
  return library;
}

}  // namespace tegula::detail
