// On a processor newer than itself OpenBLAS falls back to SSE3 or AVX2, which would make the peers too slow.
#pragma once

namespace bench {

/// In that case, starts the program again with `OPENBLAS_CORETYPE` set by the processor's flags. Call it before MPI
/// starts.
void insist_on_fast_blas_kernels(char* const* argv);

}  // namespace bench
