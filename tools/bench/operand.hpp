// The input of Tegula, LAPACK and cuSOLVER, laid out alike for all.
#pragma once

#include <memory>
#include <optional>

#include <tegula/view.hpp>

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// On several ranks, the distribution that a `tg::Matrix` of the problem's shape gets under the options. Collective.
std::optional<tg::Distribution> distribution_for(const Problem& problem);

/// One of the matrices of a problem.
enum class Input { a, b };

/// A column-major array on the host or on a GPU, or block-cyclic arrays on several ranks.
class Operand {
 public:
  Operand(const Problem& problem, std::optional<tg::Distribution> distribution, Input input = Input::a);

  /// Sets it to the problem's matrix.
  void load();

  [[nodiscard]] void* data() { return data_; }
  /// What it holds now, fetched from the GPU if it lies there.
  [[nodiscard]] HostArray& on_host();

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
  const RandomMatrix& source_;
  const DeviceBuffer* device_source_;
  std::optional<tg::Distribution> distribution_;
  std::unique_ptr<HostArray> host_;
  std::shared_ptr<DeviceBuffer> device_;  ///< Shared, so that a build without CUDA needs no destructor for it.
  void* data_ = nullptr;
  Index ld_;
};

}  // namespace bench
