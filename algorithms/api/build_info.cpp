#include <tegula/context.hpp>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/direct.hpp"
#include "codelets/cpu/simd.hpp"
#include "runtime/context/context_impl.hpp"
#include "runtime/device/devices.hpp"

namespace tegula {

BuildInfo build_info() {
  using namespace detail;
  const auto* const own = cpu::direct<double>();
  const char* const kernels = own == nullptr ? "blas" : (own->always_faster ? "own" : "mixed");
  return {
      TEGULA_VERSION, Engine::version(), cpu::blas_version(), cpu::simd::target(), mpi_version(), devices::version(),
      kernels};
}

}  // namespace tegula
