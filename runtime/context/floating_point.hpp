// A host may round upwards, flush subnormal numbers or trap overflow. Tegula's arithmetic assumes none of that.
#pragma once

#include <cfenv>

namespace tegula::detail {

/// Gives the calling thread IEEE 754's defaults, and puts its own modes and flags back when it goes.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);  // NOLINT(performance-no-int-to-ptr)
  }
  ~DefaultFloatingPoint() { std::fesetenv(&before_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint(DefaultFloatingPoint&&) = delete;
  DefaultFloatingPoint& operator=(DefaultFloatingPoint&&) = delete;

 private:
  std::fenv_t before_{};
};

}  // namespace tegula::detail
