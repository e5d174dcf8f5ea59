// What the callers of CUDA's libraries share.
#pragma once

#include <stdexcept>
#include <tuple>

#include <fmt/format.h>
#include <library_types.h>

#include "device.hpp"

namespace bench {

/// Throws unless a status of CUDA, cuBLAS or cuSOLVER means success, which is zero in all three.
template <class Status>
void require(Status status, const char* call) {
  if (status != Status{})
    throw std::runtime_error(fmt::format("{} failed with status {}", call, static_cast<int>(status)));
}

/// Converts to the pointer that a routine for one type takes.
struct Untyped {
  void* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

/// Calls the one of `functions`, in the order S, D, C, Z, that is for a type. Returns when the device is done.
template <class Functions, class... Args>
void call_for_type(const char* name, Type type, const Functions& functions, Args... args) {
  with_type(type,
            [&]<class T>(T) { require(std::get<static_cast<std::size_t>(tg::type_of<T>)>(functions)(args...), name); });
  wait_for_device();
}

inline cudaDataType cuda_type(Type type) {
  if (type == Type::f32) return CUDA_R_32F;
  if (type == Type::f64) return CUDA_R_64F;
  return type == Type::c64 ? CUDA_C_32F : CUDA_C_64F;
}

}  // namespace bench
