#include <tegula/context.hpp>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/simd.hpp"
#include "runtime/devices.hpp"
#include "runtime/team.hpp"

namespace tegula {

BuildInfo build_info() {
  using namespace detail;
  return {TEGULA_VERSION,      Engine::version(), cpu::blas_version(),
          cpu::simd::target(), mpi_version(),     devices::version()};
}

}  // namespace tegula
