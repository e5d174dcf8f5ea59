// Host memory for entries whose type is known at run time.
#pragma once

#include <cstddef>
#include <vector>

#include "scalars.hpp"

namespace bench {

/// Starts as zeros, so its pages are mapped before anything is timed. `data()` is never null.
class Buffer {
 public:
  Buffer(Type type, Index size);
  Buffer(Type type, const Vector& values);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] void* data() { return bytes_.data(); }
  [[nodiscard]] const void* data() const { return bytes_.data(); }

  template <tg::Scalar T>
  [[nodiscard]] T* as() {
    return static_cast<T*>(data());
  }

  /// So many entries, from `first` on.
  [[nodiscard]] Vector values(Index count, Index first = 0) const;
  [[nodiscard]] Vector values() const { return values(size_); }

 private:
  Type type_;
  Index size_;
  std::vector<std::byte> bytes_;
};

}  // namespace bench
