// What the tests of the vector kernels share.
#pragma once

#include "codelets/cpu/simd/targets.hpp"
// After our list of targets.
#include <hwy/targets.h>

#include "codelets/cpu/simd.hpp"
#include "tests/support/dense.hpp"

namespace tegula::test {

/// Runs a check with each instruction set that this processor has.
inline void on_every_target(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    SCOPED_TRACE(detail::cpu::simd::target());
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

template <Scalar T>
detail::Block<T> block_of(std::vector<T>& array, Index rows, Index cols) {
  array.resize(static_cast<std::size_t>(rows * cols));
  return {array.data(), rows, cols, rows};
}

}  // namespace tegula::test
