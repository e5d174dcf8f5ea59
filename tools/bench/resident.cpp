#include "resident.hpp"

#include <utility>

#include "device.hpp"

namespace bench {

Resident::Resident(const Problem& problem, Buffer entries) : host_(std::move(entries)) {
  if constexpr (with_cuda) {
    if (!problem.platform.on_device()) return;
    device_ = std::make_shared<DeviceBuffer>(bytes_of(host_.type(), host_.size()));
    device_->copy_from(host_.data());
    data_ = device_->data();
  }
}

void Resident::set(const std::function<void(Buffer&)>& write) {
  write(host_);
  if constexpr (with_cuda) {
    if (device_) device_->copy_from(host_.data());
  }
}

const Buffer& Resident::on_host() {
  if constexpr (with_cuda) {
    if (device_) device_->copy_to(host_.data());
  }
  return host_;
}

}  // namespace bench
