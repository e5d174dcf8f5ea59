// The vectors from which the method `krylov` of `eigh` and `svd` starts.
#pragma once

#include <utility>

#include <tegula/matrix.hpp>

namespace tegula {

/// Any `Matrix` or `View` of the routine's scalar type, which this keeps alive. A default-constructed one, such as the
/// result that a loop has yet to get, stands for none. The vectors need be neither orthonormal nor near the answer.
class StartVectors {
 public:
  StartVectors() = default;

  template <Readable A>
    requires Scalar<ScalarOf<A>>
  StartVectors(const A& vectors)
      : region_(vectors.region().storage ? new detail::Region(vectors.region()) : nullptr),
        type_(type_of<ScalarOf<A>>) {}

  // A smart pointer would keep options from being `constexpr`.
  constexpr StartVectors(const StartVectors& other)
      : region_(other.region_ != nullptr ? new detail::Region(*other.region_) : nullptr), type_(other.type_) {}
  constexpr StartVectors& operator=(StartVectors other) {
    std::swap(region_, other.region_);
    type_ = other.type_;
    return *this;
  }
  constexpr ~StartVectors() { delete region_; }

  /// For Tegula's own use. Null if there are none.
  [[nodiscard]] const detail::Region* region() const { return region_; }
  [[nodiscard]] Type type() const { return type_; }

 private:
  const detail::Region* region_ = nullptr;
  Type type_ = Type::f64;
};

}  // namespace tegula
