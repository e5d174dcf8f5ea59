// Peak resident memory, as Linux counts it.
#pragma once

#include <optional>

namespace bench {

/// Measures from its construction on. Only one can be in use at a time.
class MemoryMeter {
 public:
  MemoryMeter();

  /// The most bytes that this process has held above the start. Nothing where the kernel does not tell.
  [[nodiscard]] std::optional<double> peak() const;

 private:
  bool reset_;
  double resident_;
  double from_files_;
};

}  // namespace bench
