#include "buffer.hpp"

#include <algorithm>

namespace bench {

// The complex `gemv` of OpenBLAS 0.3.21 reads one stride past a vector, which may be the row of a matrix. The room for
// that is never written, so it does not count as memory.
Buffer::Buffer(Type type, Index size) : type_(type), size_(size) {
  constexpr Index longest_stride = Index{1} << 20;
  const Index entries = std::max<Index>(size, 1);
  bytes_.reserve(bytes_of(type, entries + (is_complex(type) ? std::min(entries, longest_stride) : 0)));
  bytes_.resize(bytes_of(type, entries));
}

Buffer::Buffer(Type type, const Vector& values) : Buffer(type, std::ssize(values)) {
  with_type(type, [&]<class T>(T) { std::ranges::transform(values, as<T>(), narrow<T>); });
}

Vector Buffer::values(Index count, Index first) const {
  return with_type(type_, [&]<class T>(T) {
    const auto* start = static_cast<const T*>(data()) + first;
    return Vector(start, start + count);
  });
}

}  // namespace bench
