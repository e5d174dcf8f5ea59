// StarPU-MPI itself, of which a process has one. It runs while any context uses it, and stops before MPI does.
//
// It can miss a communicator that it meets late, so it gets one duplicate, of the first context's. Later contexts
// translate their ranks to that, and each takes a range of its tags.
#pragma once

#include <mpi.h>

#include <memory>
#include <optional>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/mpi/duplicate.hpp"

namespace tegula::detail {

class StarpuMpi {
 public:
  /// A context's part in it.
  struct Share {
    std::shared_ptr<StarpuMpi> instance;
    std::vector<int> ranks;  ///< Those of the context, in `comm()`.
    Index number;            ///< No other context of these ranks has it.
  };

  /// Collective. Joins the instance that all ranks have, or starts one if none has any. Otherwise all get nothing.
  static std::optional<Share> join(MPI_Comm comm, const ProgressThread& thread);

  /// Collective.
  StarpuMpi(MPI_Comm comm, const ProgressThread& thread);
  ~StarpuMpi();
  StarpuMpi(const StarpuMpi&) = delete;
  StarpuMpi& operator=(const StarpuMpi&) = delete;
  StarpuMpi(StarpuMpi&&) = delete;
  StarpuMpi& operator=(StarpuMpi&&) = delete;

  [[nodiscard]] MPI_Comm comm() const { return comm_.get(); }

  /// Whether it hands the memory of a GPU to MPI, which must be CUDA-aware for that.
  static bool reads_devices();

 private:
  std::shared_ptr<Engine> engine_;
  Duplicate comm_;
  Index contexts_ = 0;
};

}  // namespace tegula::detail
