// A fingerprint, by which ranks find out that they were given different arguments.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <ranges>

#include <tegula/distribution.hpp>

namespace tegula::detail {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014): a bijection in which every bit affects every other.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

class Digest {
 public:
  template <class... Values>
  Digest& add(const Values&... values) {
    (mix(values), ...);
    return *this;
  }

  /// Never negative.
  [[nodiscard]] Index value() const { return static_cast<Index>(state_ >> 1); }

 private:
  template <class V>
  void mix(const V& value) {
    if constexpr (std::ranges::range<V>) {
      for (const auto& item : value) mix(item);
    } else if constexpr (std::same_as<V, std::optional<double>>) {
      add(value.has_value(), value.value_or(0));
    } else if constexpr (std::floating_point<V>) {
      mix(std::bit_cast<std::uint64_t>(static_cast<double>(value)));
    } else if constexpr (Scalar<V>) {
      add(value.real(), value.imag());
    } else if constexpr (std::same_as<V, Distribution>) {
      add(value.tile, value.grid, value.source_row, value.source_col, value.ranks);
    } else if constexpr (std::same_as<V, TileSize> || std::same_as<V, Grid>) {
      add(value.rows, value.cols);
    } else {
      state_ = scramble(state_ ^ static_cast<std::uint64_t>(value));
    }
  }

  std::uint64_t state_ = 0;
};

}  // namespace tegula::detail
