#include "tiles/io/messages.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include <tegula/error.hpp>

namespace tegula::detail::formats {

void fail(const std::filesystem::path& path, std::string_view what, Place place) {
  std::string where = path.string();
  if (place.line > 0) where += fmt::format(", line {}", place.line);
  if (place.column > 0) where += fmt::format(", column {}", place.column);
  throw FileError(fmt::format("{}: {}", where, what));
}

void fail_system(const std::filesystem::path& path, std::string_view action, int code) {
  const std::string what = fmt::format("cannot {}: {}", action, std::generic_category().message(code));
  for (const int exhausted : {ENOSPC, EDQUOT, EFBIG, ENOMEM, EMFILE, ENFILE}) {
    if (code == exhausted) throw ResourceError(fmt::format("{}: {}", path.string(), what));
  }
  fail(path, what);
}

void require_regular(const std::filesystem::path& path, mode_t mode) {
  if (S_ISDIR(mode)) fail(path, "this is a directory, not a file");
  if (!S_ISREG(mode)) fail(path, "this is a pipe or a device, not a regular file");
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
