#pragma once

#include <functional>

#include "codelets/modes.hpp"

namespace tegula::detail {

/// Shows a window to host code, on its owner.
template <class T>
struct Visit {
  static constexpr auto name = "visit";
  std::function<void(Block<const T>)> visitor;

  void cpu(In<T> a) const { visitor(a); }
};

/// Has host code write a window.
template <class T>
struct Produce {
  static constexpr auto name = "produce";
  std::function<void(Block<T>)> producer;

  void cpu(Out<T> a) const { producer(a); }
};

}  // namespace tegula::detail
