#pragma once

#include "codelets/cpu/batch.hpp"
#include "codelets/cuda/batch.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// See `codelets/small/job.hpp`. Each list holds its operand, or nothing if that has no entries.
template <Scalar T>
struct EachMatrix {
  static constexpr auto name = "each_matrix";
  SmallJob job;

  void cpu(List<In<T>> a, List<In<T>> b, List<Out<T>> x, List<Out<T>> y, Out<Real<T>> findings) const {
    const Chunk<T, Real<T>> chunk{only(a), only(b), only(x), only(y), findings};
    job.way == SmallJob::Way::by_lapack || job.way == SmallJob::Way::lone ? cpu::run_one_by_one(job, chunk)
                                                                          : cpu::run_across_lanes(job, chunk);
    if (job.routine == SmallJob::Routine::solve) cpu::solve_hard_systems(job.second_pass(), chunk);
  }
  void cuda(Gpu& gpu, List<In<T>> a, List<In<T>> b, List<Out<T>> x, List<Out<T>> y, Out<Real<T>> findings) const {
    cuda::run_small<T>(gpu, job, {only(a), only(b), only(x), only(y), findings});
  }
  [[nodiscard]] double flops(Shape /*a*/, Shape /*b*/, Shape /*x*/, Shape /*y*/, Shape findings) const {
    return fma_flops<T> / 2 * job.flops() * static_cast<double>(findings.cols);
  }

 private:
  template <class Access>
  static Access only(List<Access> list) {
    return list.empty() ? Access{} : list.front();
  }
};

}  // namespace tegula::detail
