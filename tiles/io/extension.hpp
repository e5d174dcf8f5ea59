// The format that a file's name stands for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace tegula::detail::formats {

enum class Format : std::uint8_t { matrix_market, npy, table };

struct FileKind {
  Format format = Format::table;
  char delimiter = ' ';  ///< What a table is written with. A reader goes by the contents.
};

bool has_gzip_name(const std::filesystem::path& path);
std::filesystem::path without_gzip_suffix(std::filesystem::path path);

/// The extension that names the format, in lower case: `.mtx` for both `a.MTX` and `a.mtx.gz`.
std::string format_extension(const std::filesystem::path& path);

/// Throws `FileError` for a directory or an unknown extension.
FileKind kind_of(const std::filesystem::path& path);

}  // namespace tegula::detail::formats
