// The format that a file's name stands for.
#pragma once

#include <cstdint>
#include <filesystem>

namespace tegula::detail::formats {

enum class Format : std::uint8_t { matrix_market, npy, table };

struct FileKind {
  Format format = Format::table;
  char delimiter = ' ';  ///< What a table is written with. A reader goes by the contents.
};

/// Throws `FileError` for a directory or an unknown extension.
FileKind kind_of(const std::filesystem::path& path);

}  // namespace tegula::detail::formats
