// A plain array that lies where a problem's contenders want it: on the host or on the GPU.
#pragma once

#include <memory>

#include "job.hpp"

namespace bench {

class Resident {
 public:
  Resident(const Problem& problem, Buffer entries);

  [[nodiscard]] void* data() const { return data_; }

  /// The address of an entry.
  [[nodiscard]] void* at(Index k) const { return static_cast<std::byte*>(data_) + bytes_of(host_.type(), k); }

  /// Lets `write` fill a buffer on the host, and takes that over.
  void set(const std::function<void(Buffer&)>& write);

  /// What it holds now.
  [[nodiscard]] const Buffer& on_host();

 private:
  Buffer host_;
  std::shared_ptr<DeviceBuffer> device_;
  void* data_ = host_.data();
};

}  // namespace bench
