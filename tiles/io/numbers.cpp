#include "tiles/io/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "tiles/io/messages.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

/// Removes a sign if there is one, and tells whether it was a minus. Typeset tables use U+2212.
bool take_sign(std::string_view& text) {
  if (consume(text, "-") || consume(text, "\xE2\x88\x92")) return true;
  consume(text, "+");
  return false;
}

/// Returns the length of the number at the front of the text, or 0.
template <class R>
std::size_t convert(std::string_view text, R& value) {
  return static_cast<std::size_t>(fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr -
                                  text.data());
}

/// As `convert`, for a number with a decimal comma, Fortran's exponent letter D, or the f of Julia's Float32.
template <class R>
std::size_t convert_respelled(std::string_view text, R& value) {
  std::array<char, 128> copy{};  // A longer number is cut short, and so refused for what is left over.
  text = text.substr(0, copy.size());
  std::ranges::transform(text, copy.begin(), [](char c) { return to_lower(c) == 'd' || c == 'f' ? 'e' : c; });
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == ',' && is_digit(text[i + 1])) copy.at(i) = '.';
  }
  return convert({copy.data(), text.size()}, value);
}

/// As `convert`, for digits with a point and then an exponent that has no letter.
template <class R>
std::size_t convert_bare_exponent(std::string_view digits, std::string_view exponent, R& value) {
  return convert(fmt::format("{}e{}", digits, exponent), value) - 1;
}

/// Fortran leaves out the letter of an exponent that needs three digits, as in 0.1-100.
bool is_bare_exponent(std::string_view digits, std::string_view rest) {
  return rest.size() == 4 && (rest[0] == '+' || rest[0] == '-') && rest[1] != '0' && all_digits(rest.substr(1)) &&
         contains(digits, '.') && digits.find_first_of("eE") == std::string_view::npos;
}

/// As `convert`, for every spelling.
template <class R>
std::size_t convert_any(std::string_view text, R& value) {
  const std::size_t size = convert(text, value);
  if (size == text.size()) return size;
  const std::string_view digits = text.substr(0, size);
  const std::string_view rest = text.substr(size);
  if (is_bare_exponent(digits, rest)) return convert_bare_exponent(digits, rest, value);
  const bool respelled = rest[0] == ',' || to_lower(rest[0]) == 'd' || (rest[0] == 'f' && contains(digits, '.'));
  return respelled ? convert_respelled(text, value) : size;
}

/// Removes the real number at the front of the text, and tells whether there was one.
template <class R>
bool take_real(std::string_view& text, R& value, bool& overflows) {
  const bool negative = take_sign(text);
  if (text.empty() || text.front() == '-') return false;
  const std::size_t size = convert_any(text, value);
  if (size == 0) return false;
  if (std::isinf(value) && !is_letter(text.front())) overflows = true;
  if (negative) value = -value;
  text.remove_prefix(size);
  return true;
}

bool is_imaginary_unit(std::string_view text) {
  return equal_ignoring_case(text, "j") || equal_ignoring_case(text, "i") || text == "im";
}

/// What is between the brackets of `(a,b)`, as Fortran, C++ and Octave write a complex number.
template <class R>
Number<R> parse_pair(std::string_view text) {
  if (std::ranges::count(text, ',') != 1) return {};
  std::string_view first = trim(text.substr(0, text.find(',')));
  std::string_view second = trim(text.substr(text.find(',') + 1));
  bool overflows = false;
  R real = 0;
  R imaginary = 0;
  if (!take_real(first, real, overflows) || !take_real(second, imaginary, overflows)) return {};
  if (!first.empty() || !second.empty()) return {};
  return {.value = {real, imaginary}, .valid = true, .complex = true, .overflows = overflows, .pair = true};
}

}  // namespace

template <std::floating_point R>
Number<R> parse_number(std::string_view text) {
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) {
    text = trim(text.substr(1, text.size() - 2));
    if (const Number<R> pair = parse_pair<R>(text); pair.valid) return pair;
  }

  bool overflows = false;
  R first = 0;
  if (!take_real(text, first, overflows)) return {};
  // A real number in brackets may be an accountant's negative.
  if (text.empty()) return {.value = first, .valid = !bracketed, .overflows = overflows};
  if (is_imaginary_unit(text)) return {.value = {0, first}, .valid = true, .complex = true, .overflows = overflows};

  text = trim_front(text);
  const std::size_t size_with_sign = text.size();
  const bool negative = take_sign(text);
  if (text.size() == size_with_sign) return {};
  text = trim_front(text);
  R second = 0;  // It may have a sign of its own: older NumPy writes 1+-2j.
  if (!take_real(text, second, overflows) || !is_imaginary_unit(text)) return {};
  return {.value = {first, negative ? -second : second}, .valid = true, .complex = true, .overflows = overflows};
}

template Number<float> parse_number(std::string_view);
template Number<double> parse_number(std::string_view);

std::optional<Index> parse_count(std::string_view text) {
  consume(text, "+");
  Index count = 0;
  if (!all_digits(text) || std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc{}) {
    return std::nullopt;
  }
  return count;
}

std::string overflow_message(std::string_view value, Type type) {
  const bool single = type == Type::f32 || type == Type::c64;
  return fmt::format("{} overflows {}; {}", excerpt(value), name(type),
                     single ? "read the file in double precision" : "scale the matrix");
}

}  // namespace tegula::detail::formats
