#include "runtime/context/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include <tegula/error.hpp>

namespace tegula::detail {

std::optional<int> leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::optional<int> positive_variable(const char* name) {
  const char* text = std::getenv(name);
  const auto number = leading_number(text == nullptr ? "" : text);
  return number > 0 ? number : std::nullopt;
}

std::optional<int> own_variable(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  const auto number = leading_number(text);
  if (!number || std::string_view(text).find_first_not_of(" 0123456789") != std::string_view::npos)
    throw InvalidArgument(fmt::format("Context: {} is '{}', but must be a whole number from 0 up", name, text));
  return number;
}

}  // namespace tegula::detail
