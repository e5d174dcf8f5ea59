// The processes of a run. Without a launcher there is one, and MPI is not started.
#pragma once

#include <tegula/context.hpp>

#include "scalars.hpp"

namespace bench {

/// Owns MPI. The reductions are collective and leave their result on every rank.
class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  [[nodiscard]] bool launched() const { return launched_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int count() const { return count_; }

  [[nodiscard]] tg::Context context(const tg::ContextOptions& options) const;

  /// All ranks, as Fortran's MPI names them. Needs a launcher.
  [[nodiscard]] int fortran_communicator() const;

  void barrier() const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] Vector sum(Vector values) const;

  /// Ends the other ranks after a failure that they may not have seen. Returns if there are none.
  void abort(int status) const;

 private:
  bool launched_ = false;
  int rank_ = 0;
  int count_ = 1;
};

}  // namespace bench
