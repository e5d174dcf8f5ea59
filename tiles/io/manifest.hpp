// The JSON file that says what a folder with a saved factorization holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <tegula/types.hpp>

namespace tegula::detail::formats {

struct Manifest {
  static constexpr auto file_name = "manifest.json";

  struct Array {
    std::string file;  ///< Within the folder.
    Index rows = 0;
    Index cols = 0;
    std::uint32_t checksum = 0;
  };

  std::string kind;
  std::string type;
  std::string method;
  std::map<std::string, Index> numbers{};
  std::map<std::string, Array> arrays{};

  [[nodiscard]] std::string text() const;

  /// Throws `FileError`, which names the path.
  static Manifest parse(const std::string& text, const std::filesystem::path& path);
  static std::string read_text(const std::filesystem::path& path);

  /// That which a save is to replace, unless there is none or it is damaged. Throws `FileError` for any other file.
  static std::optional<Manifest> replaced(const std::filesystem::path& path);
};

}  // namespace tegula::detail::formats
