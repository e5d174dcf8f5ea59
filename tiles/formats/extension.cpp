#include "tiles/formats/extension.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <system_error>

#include "tiles/formats/messages.hpp"
#include "tiles/formats/text.hpp"

namespace tegula::detail::formats {

FileKind kind_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), to_lower);
  if (extension == ".mtx" || extension == ".mm") return {.format = Format::matrix_market};
  if (extension == ".npy") return {.format = Format::npy};
  if (extension == ".csv") return {.format = Format::table, .delimiter = ','};
  if (extension == ".tsv") return {.format = Format::table, .delimiter = '\t'};
  if (extension == ".txt" || extension == ".dat") return {.format = Format::table, .delimiter = ' '};

  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) fail(path, "this is a directory, not a file");
  if (extension == ".gz") fail(path, "compressed files are not supported; unpack it with gunzip");
  fail(path, fmt::format("{}; use .mtx, .mm, .npy, .csv, .tsv, .txt or .dat",
                         extension.empty() ? "the name has no extension" : "unknown extension " + excerpt(extension)));
}

}  // namespace tegula::detail::formats
