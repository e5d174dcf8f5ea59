// Tasks are the parallelism, so the BLAS runs on one thread while graphs do.
#pragma once

#include <functional>
#include <vector>

namespace tegula::detail {

/// Sets whichever of OpenBLAS, MKL and BLIS is loaded to one thread, and back when it goes.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  SerialBlas(SerialBlas&&) = delete;
  SerialBlas& operator=(SerialBlas&&) = delete;

 private:
  std::vector<std::function<void()>> undo_;
};

}  // namespace tegula::detail
