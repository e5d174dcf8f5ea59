// cuSOLVER's batched Jacobi methods.

#include <memory>
#include <tuple>

#include "cusolver_trial.hpp"
#include "jobs/batch_trial.hpp"

namespace bench {
namespace {

class CusolverBatch final : public BatchTrial {
 public:
  CusolverBatch(const Problem& source, const Tuning& /*tuning*/, Cusolver shared)
      : BatchTrial(source, is_eigenproblem(source) ? Factors::in_place : Factors::u_and_v),
        session_(std::move(shared)) {
    syevjInfo_t of_eigh = nullptr;
    require(cusolverDnCreateSyevjInfo(&of_eigh), "cusolverDnCreateSyevjInfo");
    of_eigh_.reset(of_eigh, cusolverDnDestroySyevjInfo);
    gesvdjInfo_t of_svd = nullptr;
    require(cusolverDnCreateGesvdjInfo(&of_svd), "cusolverDnCreateGesvdjInfo");
    of_svd_.reset(of_svd, cusolverDnDestroyGesvdjInfo);
    call(std::tuple{&cusolverDnSsyevjBatched_bufferSize, &cusolverDnDsyevjBatched_bufferSize,
                    &cusolverDnCheevjBatched_bufferSize, &cusolverDnZheevjBatched_bufferSize},
         std::tuple{&cusolverDnSgesvdjBatched_bufferSize, &cusolverDnDgesvdjBatched_bufferSize,
                    &cusolverDnCgesvdjBatched_bufferSize, &cusolverDnZgesvdjBatched_bufferSize},
         &work_size_);
    work_ = DeviceBuffer(bytes_of(type, work_size_));
  }

  void run() override {
    call(std::tuple{&cusolverDnSsyevjBatched, &cusolverDnDsyevjBatched, &cusolverDnCheevjBatched,
                    &cusolverDnZheevjBatched},
         std::tuple{&cusolverDnSgesvdjBatched, &cusolverDnDgesvdjBatched, &cusolverDnCgesvdjBatched,
                    &cusolverDnZgesvdjBatched},
         Untyped{work_.data()}, work_size_, Untyped{infos_.data()});
  }

 private:
  template <class Eigh, class Svd, class... Rest>
  void call(const Eigh& eigh, const Svd& svd, Rest... rest) {
    const auto order = static_cast<int>(n);
    const auto matrices = static_cast<int>(count);
    if (is_eigenproblem(problem)) {
      call_for_type("syevjBatched", type, eigh, session_.handle.get(), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,
                    order, Untyped{a.data()}, order, Untyped{values.data()}, rest..., of_eigh_.get(), matrices);
    } else {
      call_for_type("gesvdjBatched", type, svd, session_.handle.get(), CUSOLVER_EIG_MODE_VECTOR, order, order,
                    Untyped{a.data()}, order, Untyped{values.data()}, Untyped{u.data()}, order, Untyped{v.data()},
                    order, rest..., of_svd_.get(), matrices);
    }
  }

  Cusolver session_;
  std::shared_ptr<syevjInfo> of_eigh_;
  std::shared_ptr<gesvdjInfo> of_svd_;
  DeviceBuffer infos_{sizeof(int) * static_cast<std::size_t>(count)};
  DeviceBuffer work_{0};
  int work_size_ = 0;
};

}  // namespace

// Its SVD takes at most 32 rows and columns, and gives only full factors.
void add_cusolver_batch(std::vector<Contender>& all, const Problem& problem) {
  const auto [m, n] = problem.shape;
  if (m != n || (n > 32 && !is_eigenproblem(problem))) return;
  all.push_back({"cuSOLVER", is_eigenproblem(problem) ? "syevjBatched" : "gesvdjBatched",
                 maker<CusolverBatch>(problem, Cusolver())});
}

}  // namespace bench
