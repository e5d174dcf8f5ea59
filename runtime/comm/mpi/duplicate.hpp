// A context's own communicator.
//
// Freeing one is collective, and a destructor runs at no agreed time. So the destructor only retires it. It is freed
// when a later duplicate is made that includes all its ranks, and they have all retired it.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace tegula::detail {

class Duplicate {
 public:
  /// Collective.
  explicit Duplicate(MPI_Comm original);
  ~Duplicate();
  Duplicate(const Duplicate&) = delete;
  Duplicate& operator=(const Duplicate&) = delete;
  Duplicate(Duplicate&&) = delete;
  Duplicate& operator=(Duplicate&&) = delete;

  [[nodiscard]] MPI_Comm get() const { return comm_; }
  /// Random, and the same on all its ranks.
  [[nodiscard]] std::uint64_t id() const { return id_; }

  /// See `Communicator`.
  void abort(const char* reason) const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::uint64_t id_ = 0;
};

}  // namespace tegula::detail
