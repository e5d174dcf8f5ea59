#include <algorithm>
#include <cstddef>
#include <vector>

#include <cusolverDn.h>

#include "array.hpp"
#include "cuda_support.hpp"
#include "cusolver.hpp"
#include "device.hpp"
#include "jobs/qr.hpp"

namespace bench {
namespace {

class Xgeqrf final : public QrTrial {
 public:
  Xgeqrf(const SharedProbe& probe, Cusolver session) : QrTrial(probe), session_(std::move(session)) {
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    require(cusolverDnXgeqrf_bufferSize(session_.handle.get(), session_.params.get(), m_, n_, type_, a_.data(), m_,
                                        type_, tau_.data(), type_, &device_bytes, &host_bytes),
            "cusolverDnXgeqrf_bufferSize");
    device_work_ = DeviceBuffer(device_bytes);
    host_work_.resize(host_bytes);
  }

  void load() override { a_.copy_from(problem().device_a->data()); }

  void run() override {
    require(cusolverDnXgeqrf(session_.handle.get(), session_.params.get(), m_, n_, type_, a_.data(), m_, type_,
                             tau_.data(), type_, device_work_.data(), device_work_.bytes(), host_work_.data(),
                             host_work_.size(), static_cast<int*>(info_.data())),
            "cusolverDnXgeqrf");
    wait_for_device();
  }

  /// The factors are in LAPACK's form, so the host checks them without cuSOLVER's help.
  [[nodiscard]] double error() override {
    int info = 0;
    info_.copy_to(&info);
    require(info, "cusolverDnXgeqrf");
    host_a_ = std::make_unique<HostArray>(problem().type, problem().shape);
    a_.copy_to(host_a_->data());
    tau_.copy_to(host_tau_.data());
    return QrTrial::error();
  }

 private:
  Vector times_r(const Vector& x) override { return host_a_->upper_times(x); }

  Vector times_q(tg::Op op, const Vector& y) override {
    return apply_reflectors(problem().platform.linked, problem().shape, host_a_->data(), host_tau_, op, y);
  }

  Cusolver session_;
  cudaDataType type_ = cuda_type(problem().type);
  Index m_ = problem().shape.rows;
  Index n_ = problem().shape.cols;
  DeviceBuffer a_{problem().device_a->bytes()};
  DeviceBuffer tau_{bytes_of(problem().type, std::min(m_, n_))};
  DeviceBuffer info_{sizeof(int)};
  DeviceBuffer device_work_{0};
  std::vector<std::byte> host_work_;
  std::unique_ptr<HostArray> host_a_;
  Buffer host_tau_{problem().type, std::min(m_, n_)};
};

}  // namespace

Contender cusolver_qr(const SharedProbe& probe) {
  return {"cuSOLVER", "Xgeqrf",
          [probe, session = Cusolver()](const Tuning&) { return std::make_unique<Xgeqrf>(probe, session); }};
}

}  // namespace bench
