#include "buffer.hpp"

#include <algorithm>

namespace bench {

Buffer::Buffer(Type type, Index size) : type_(type), size_(size), bytes_(bytes_of(type, std::max<Index>(size, 1))) {}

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
