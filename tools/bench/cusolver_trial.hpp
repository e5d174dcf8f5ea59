// A trial of cuSOLVER. Its generic routines all start with the session and end in their workspace.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include <cusolverDn.h>

#include "cuda_support.hpp"
#include "cusolver.hpp"
#include "device.hpp"
#include "trials.hpp"

namespace bench {

class CusolverTrial : public OperandTrial {
 public:
  CusolverTrial(const Problem& source, const Tuning& /*tuning*/, Cusolver shared)
      : OperandTrial(source, std::nullopt), session(std::move(shared)) {}

 protected:
  /// Allocates the workspace that a `_bufferSize` routine asks for.
  template <class Query, class... Args>
  void reserve(const Query& sizes, Args... args) {
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    require(sizes(session.handle.get(), session.params.get(), args..., &device_bytes, &host_bytes),
            "a query of cuSOLVER's workspace");
    device_work_ = DeviceBuffer(device_bytes);
    host_work_.resize(host_bytes);
  }

  /// Returns when the device is done.
  template <class Function, class... Args>
  void call(const char* name, const Function& function, Args... args) {
    require(function(session.handle.get(), session.params.get(), args..., device_work_.data(), device_work_.bytes(),
                     host_work_.data(), host_work_.size(), info()),
            name);
    wait_for_device();
  }

  template <class Functions, class... Args>
  void call_typed(const char* name, const Functions& functions, Args... args) {
    call_for_type(name, type, functions, session.handle.get(), args...);
  }

  /// The first `count` real numbers in a buffer.
  [[nodiscard]] Vector fetch_reals(const DeviceBuffer& reals, Index count) const {
    Buffer on_host(real_type(type), static_cast<Index>(reals.bytes() / bytes_of(real_type(type), 1)));
    reals.copy_to(on_host.data());
    return on_host.values(count);
  }

  [[nodiscard]] int* info() { return static_cast<int*>(info_.data()); }

  /// What the last call left in place of A. It is in LAPACK's form, so the host checks it without cuSOLVER's help.
  [[nodiscard]] HostArray& factors() {
    int status = 0;
    info_.copy_to(&status);
    require(status, "cuSOLVER's factorization");
    return a.on_host();
  }

  Cusolver session;
  cudaDataType data_type = cuda_type(type);
  cudaDataType real_data_type = cuda_type(real_type(type));

 private:
  DeviceBuffer info_{sizeof(int)};
  DeviceBuffer device_work_{0};
  std::vector<std::byte> host_work_;
};

template <std::derived_from<CusolverTrial> Peer, class... Args>
Contender cusolver_contender(const Problem& problem, const char* routine, const Args&... args) {
  return {"cuSOLVER", routine, maker<Peer>(problem, Cusolver(), args...)};
}

}  // namespace bench
