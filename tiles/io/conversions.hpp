// Formats that often hold matrices but are not read, and the command that converts each.
#pragma once

#include <filesystem>

namespace tegula::detail::formats {

/// Throws `FileError` if the extension names such a format.
void refuse_convertible(const std::filesystem::path& path);

}  // namespace tegula::detail::formats
