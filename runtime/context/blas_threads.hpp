// Tasks are the parallelism, so the BLAS runs on one thread while graphs do.
#pragma once

#include <array>

namespace tegula::detail {

/// Keeps the calling thread's BLAS calls on that thread, and puts the settings back when it goes. Those of MKL, BLIS
/// and an OpenBLAS on OpenMP belong to a thread. An OpenBLAS with threads of its own has only one for the whole
/// process, which stays at one while any of these is alive.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  SerialBlas(SerialBlas&&) = delete;
  SerialBlas& operator=(SerialBlas&&) = delete;

  /// For a worker, while a call has one of these: sets what belongs to its thread, for good.
  static void on_worker();

 private:
  std::array<int, 3> before_;
};

/// Has OpenBLAS map its buffers for so many threads now. It would retry for ever if there were no room later.
void reserve_blas_buffers(int threads);

}  // namespace tegula::detail
