#include "gemm.hpp"

#include <cmath>

#include <fmt/format.h>

#include "array.hpp"
#include "device.hpp"

namespace bench {
namespace {

class HostGemm final : public Trial {
 public:
  HostGemm(const Library& blas, Type type, Index order)
      : gemm_(blas.routine("?gemm", type)),
        order_(order),
        one_(type, Vector{1.0}),
        a_(type, {order, order}),
        c_(type, order * order) {
    a_.fill(RandomMatrix(type, {order, order}));
  }

  void load() override {}

  void run() override {
    const Index n = order_;
    gemm_.without_info("N", "N", n, n, n, one_, a_.data(), n, a_.data(), n, one_, c_, n);
  }

 private:
  Routine gemm_;
  Index order_;
  Buffer one_;
  HostArray a_;
  Buffer c_;
};

double gemm_flops(Type type, Index order) { return real_flops(type, 2 * std::pow(order, 3)); }

}  // namespace

Yardstick gemm_yardstick(const Problem& problem) {
  const Platform& platform = problem.platform;
  const Type type = problem.type;
  if constexpr (with_cuda) {
    if (platform.on_device()) {
      constexpr Index order = 8192;  // Many waves of thread blocks on any GPU.
      const auto make = [type, tf32 = platform.options.tf32](const Tuning&) { return device_gemm(type, order, tf32); };
      return {{"cuBLAS", fmt::format("gemm of order {} on one GPU", order), make}, gemm_flops(type, order)};
    }
  }
  // Each thread gets a block of C of order 1500 or so, which hides the cost of packing and of waking it. Half
  // of that hides most.
  const Index order =
      (platform.options.quick ? 240 : 480) * std::lround(3 * std::sqrt(platform.ranks.max(platform.threads)));
  const auto make = [&platform, type, order](const Tuning&) {
    return std::make_unique<HostGemm>(platform.linked, type, order);
  };
  return {{platform.linked.name(), fmt::format("gemm of order {}", order), make},
          platform.ranks.count() * gemm_flops(type, order)};
}

}  // namespace bench
