// Numbers from text, rounded once, to the precision asked for.
#pragma once

#include <complex>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include <tegula/types.hpp>

namespace tegula::detail::formats {

template <std::floating_point R>
struct Number {
  std::complex<R> value;
  bool valid = false;      ///< The whole text is a number. Nothing else here has a meaning otherwise.
  bool complex = false;    ///< It was written with an imaginary part.
  bool overflows = false;  ///< It is finite as written, but not in `R`.
  bool pair = false;       ///< It was written as `(a,b)`.
};

/// Takes `1`, `+.5`, `1,5`, `1e3`, `1.0D+03`, `1.0-100`, `1.0f3`, `nan`, `inf`, `(a,b)`, and `a+bj` with `i`, `j` or
/// `im`, in brackets or not. Whether a decimal comma or a pair is in order is for the caller to say.
template <std::floating_point R>
Number<R> parse_number(std::string_view text);

/// A size or an index: nothing but digits, after an optional plus, and small enough for an `Index`.
std::optional<Index> parse_count(std::string_view text);

/// The message for a value that the type cannot hold.
std::string overflow_message(std::string_view value, Type type);

}  // namespace tegula::detail::formats
