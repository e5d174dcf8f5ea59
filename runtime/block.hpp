// What a codelet sees of its arguments.
#pragma once

#include <span>
#include <type_traits>

#include <tegula/half.hpp>

#ifdef __CUDACC__
#define TEGULA_HOST_DEVICE __host__ __device__
#define TEGULA_DEVICE __device__
#else
#define TEGULA_HOST_DEVICE
#define TEGULA_DEVICE
#endif

namespace tegula::detail {

struct Shape {
  Index rows = 0;
  Index cols = 0;

  [[nodiscard]] double area() const { return static_cast<double>(rows) * static_cast<double>(cols); }
  bool operator==(const Shape&) const = default;
};

/// A column-major rectangle in the memory of the core or device that runs the task.
template <class T>
struct Block {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;

  TEGULA_HOST_DEVICE T& operator()(Index i, Index j) const { return data[i + (j * ld)]; }

  [[nodiscard]] TEGULA_HOST_DEVICE Block block(Index i, Index j, Index m, Index n) const {
    return {data + i + (j * ld), m, n, ld};
  }
  [[nodiscard]] TEGULA_HOST_DEVICE Block row_range(Index i, Index m) const { return block(i, 0, m, cols); }
  [[nodiscard]] TEGULA_HOST_DEVICE Block col_range(Index j, Index n) const { return block(0, j, rows, n); }

  TEGULA_HOST_DEVICE operator Block<const T>() const { return {data, rows, cols, ld}; }
};

/// A read-only block whose type is not deduced, so that a function template takes a `Block<T>` for it as well.
template <class T>
using ConstBlock = Block<const std::type_identity_t<T>>;

// The parameter types of a codelet's body are its access modes.

template <class T>
struct In : Block<const T> {};

template <class T>
struct InOut : Block<T> {};

/// The body writes every entry and reads none before writing it.
template <class T>
struct Out : Block<T> {};

/// Any number of blocks with one access mode.
template <class Access>
using List = std::span<const Access>;

}  // namespace tegula::detail
