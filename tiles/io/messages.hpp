// The wording that all errors about files share: "FILE, line L, column C: what is wrong".
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include <tegula/types.hpp>

namespace tegula::detail::formats {

/// A place in a text file. Both count from 1, as editors do, and 0 means "not known".
struct Place {
  Index line = 0;
  Index column = 0;
};

/// Throws `FileError`.
[[noreturn]] void fail(const std::filesystem::path& path, std::string_view what, Place place = {});

/// Throws for the `errno` of a failed system call: `ResourceError` if something ran out, and otherwise `FileError`.
[[noreturn]] void fail_system(const std::filesystem::path& path, std::string_view action, int code);

/// Throws `FileError` unless the mode that `stat` gave is that of a regular file.
void require_regular(const std::filesystem::path& path, mode_t mode);

/// Text from a file, made fit for a message: in quotes, short, and free of control characters.
std::string excerpt(std::string_view text);

inline constexpr std::string_view file_changed = "the file changed while it was being read";

}  // namespace tegula::detail::formats
