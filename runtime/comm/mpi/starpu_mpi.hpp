// StarPU-MPI itself, of which a process has one. It runs while any context uses it, and stops before MPI does.
//
// It can miss a communicator that it meets late, so it gets one duplicate, of the first context's. Later contexts
// translate their ranks to that.
#pragma once

#include <mpi.h>

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/mpi/duplicate.hpp"

namespace tegula::detail {

class StarpuMpi {
 public:
  /// Collective. The instance that all ranks have, or a new one if none has any. Otherwise all get null.
  static std::shared_ptr<StarpuMpi> join(MPI_Comm comm, const ProgressThread& thread);
  /// After a context has let go of it. Stopping waits for all tasks of the process, so it is put off while a call runs.
  static void stop_if_unused();

  /// Collective.
  StarpuMpi(MPI_Comm comm, const ProgressThread& thread);

  [[nodiscard]] MPI_Comm comm() const { return comm_.get(); }
  /// Collective. The ranks of another communicator, in that one.
  [[nodiscard]] std::vector<int> translate(MPI_Comm other) const;
  /// Only `MPI_Finalize` stops one that is in use.
  [[nodiscard]] bool has_stopped() const { return has_stopped_; }

  /// Whether it hands the memory of a GPU to MPI, which must be CUDA-aware for that.
  static bool reads_devices();

 private:
  static void stop_with_mpi();
  void stop();

  std::shared_ptr<Engine> engine_;
  Duplicate comm_;
  std::atomic<bool> has_stopped_ = false;
};

}  // namespace tegula::detail
