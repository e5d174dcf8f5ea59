// The matrix product whose rate is the yardstick for all contenders.
#pragma once

#include "job.hpp"

namespace bench {

struct Yardstick {
  Contender contender;
  double flops = 0;
};

/// cuBLAS on the GPU that holds the input, or else the linked BLAS on all ranks at once. Collective.
Yardstick gemm_yardstick(const Problem& problem);

}  // namespace bench
