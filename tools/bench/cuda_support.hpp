// What the callers of CUDA's libraries share.
#pragma once

#include <stdexcept>

#include <fmt/core.h>
#include <library_types.h>

#include "scalars.hpp"

namespace bench {

/// Throws unless a status of CUDA, cuBLAS or cuSOLVER means success, which is zero in all three.
template <class Status>
void require(Status status, const char* call) {
  if (status != Status{})
    throw std::runtime_error(fmt::format("{} failed with status {}", call, static_cast<int>(status)));
}

inline cudaDataType cuda_type(Type type) {
  if (type == Type::f32) return CUDA_R_32F;
  if (type == Type::f64) return CUDA_R_64F;
  return type == Type::c64 ? CUDA_C_32F : CUDA_C_64F;
}

}  // namespace bench
