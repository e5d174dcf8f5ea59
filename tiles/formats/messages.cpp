#include "tiles/formats/messages.hpp"

#include <fmt/core.h>

#include <tegula/error.hpp>

namespace tegula::detail::formats {

void fail(const std::filesystem::path& path, std::string_view what, Place place) {
  std::string where = path.string();
  if (place.line > 0) where += fmt::format(", line {}", place.line);
  if (place.column > 0) where += fmt::format(", column {}", place.column);
  throw FileError(fmt::format("{}: {}", where, what));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown = "'";
  for (const char c : text.substr(0, longest)) {
    // The encoding is unknown, and an invisible character may be the very fault, so all but ASCII is spelled out.
    const auto byte = static_cast<unsigned char>(c);
    shown += byte >= ' ' && byte <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace tegula::detail::formats
