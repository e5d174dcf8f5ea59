// Tegula's input, laid out as its peers get theirs.
#pragma once

#include <memory>
#include <optional>

#include <tegula/view.hpp>

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// On several ranks, the distribution that a `tg::Matrix` of the problem's shape gets under the options. Collective.
std::optional<tg::Distribution> distribution_for(const Problem& problem);

/// A column-major array on the host or on a GPU, or block-cyclic arrays on several ranks.
class Operand {
 public:
  Operand(const Problem& problem, std::optional<tg::Distribution> distribution);

  /// Sets it to the problem's matrix.
  void load();

  template <tg::Scalar T>
  [[nodiscard]] tg::View<T> view() const {
    const tg::Context& context = problem_.platform.context;
    const auto [m, n] = problem_.shape;
    T* entries = static_cast<T*>(data_);
    return distribution_ ? tg::block_cyclic_view(context, entries, m, n, ld_, *distribution_)
                         : tg::view(context, entries, m, n, ld_);
  }

 private:
  const Problem& problem_;
  std::optional<tg::Distribution> distribution_;
  std::unique_ptr<HostArray> host_;
  std::shared_ptr<DeviceBuffer> device_;  ///< Shared, so that a build without CUDA needs no destructor for it.
  void* data_ = nullptr;
  Index ld_;
};

/// The error of a result of Tegula's, given as if it had used the type's full precision. TF32 keeps ten bits.
double allow_for_tf32(double error, const Problem& problem, const tg::Report& report);

}  // namespace bench
