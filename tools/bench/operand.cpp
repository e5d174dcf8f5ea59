#include "operand.hpp"

#include <utility>

#include "device.hpp"

namespace bench {

std::optional<tg::Distribution> distribution_for(const Problem& problem) {
  const Platform& platform = problem.platform;
  if (platform.ranks.count() == 1) return std::nullopt;
  const tg::Distribution wanted{platform.options.tile, platform.options.grid};
  return with_type(problem.type, [&]<class T>(T) {
    return tg::Matrix<T>(platform.context, problem.shape.rows, problem.shape.cols, wanted).distribution();
  });
}

Operand::Operand(const Problem& problem, std::optional<tg::Distribution> distribution)
    : problem_(problem), distribution_(std::move(distribution)), ld_(problem.shape.rows) {
  if constexpr (with_cuda) {
    if (problem.device_a) {
      device_ = std::make_shared<DeviceBuffer>(problem.device_a->bytes());
      data_ = device_->data();
      return;
    }
  }
  const int rank = problem.platform.ranks.rank();
  host_ = distribution_ ? std::make_unique<HostArray>(problem.type, problem.shape, *distribution_, rank)
                        : std::make_unique<HostArray>(problem.type, problem.shape);
  data_ = host_->data();
  ld_ = host_->ld();
}

void Operand::load() {
  if (!device_) host_->fill(problem_.a);
  if constexpr (with_cuda) {
    if (device_) device_->copy_from(problem_.device_a->data());
  }
}

HostArray& Operand::on_host() {
  if constexpr (with_cuda) {
    if (device_) {
      host_ = std::make_unique<HostArray>(problem_.type, problem_.shape);
      device_->copy_to(host_->data());
    }
  }
  return *host_;
}

}  // namespace bench
