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

/// Has host code change a window, which may read another.
template <class T>
struct Change {
  static constexpr auto name = "change";
  std::function<void(Block<T>, Block<const T>)> changer;

  void cpu(InOut<T> a, List<In<T>> other) const { changer(a, other.empty() ? In<T>{} : other.front()); }
};

/// Shows a window to host code, which may write it unless T is const. Tasks that share their `turn` run in order.
template <class T>
struct VisitInTurn {
  static constexpr auto name = "visit";
  std::function<void(Block<T>)> visitor;

  void cpu(std::conditional_t<std::is_const_v<T>, In<std::remove_const_t<T>>, InOut<T>> a, Out<Index> /*turn*/) const {
    visitor(a);
  }
};

}  // namespace tegula::detail
