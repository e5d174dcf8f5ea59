#include "tiles/io/extension.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <system_error>

#include "tiles/io/messages.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {

bool has_gzip_name(const std::filesystem::path& path) { return equal_ignoring_case(path.extension().native(), ".gz"); }

std::filesystem::path without_gzip_suffix(std::filesystem::path path) {
  if (has_gzip_name(path)) path.replace_extension();
  return path;
}

std::string format_extension(const std::filesystem::path& path) {
  std::string extension = without_gzip_suffix(path).extension().string();
  std::ranges::transform(extension, extension.begin(), to_lower);
  return extension;
}

FileKind kind_of(const std::filesystem::path& path) {
  const std::string extension = format_extension(path);
  if (extension == ".mtx" || extension == ".mm") return {.format = Format::matrix_market};
  if (extension == ".npy") return {.format = Format::npy};
  if (extension == ".csv") return {.format = Format::table, .delimiter = ','};
  if (extension == ".tsv") return {.format = Format::table, .delimiter = '\t'};
  if (extension == ".txt" || extension == ".dat") return {.format = Format::table, .delimiter = ' '};

  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) fail(path, "this is a directory, not a file");
  fail(path, fmt::format("{}{}; use .mtx, .mm, .npy, .csv, .tsv, .txt or .dat",
                         extension.empty() ? "the name has no extension" : "unknown extension " + excerpt(extension),
                         has_gzip_name(path) ? " before .gz" : ""));
}

}  // namespace tegula::detail::formats
