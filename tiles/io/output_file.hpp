// A file that is replaced atomically.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace tegula::detail::formats {

struct CloseFile {
  void operator()(std::FILE* file) const noexcept;
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// Writes to a temporary beside the target, which `commit` renames and the destructor otherwise removes.
/// A symbolic link is followed, and a file that is replaced passes on its permissions.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void write(std::string_view bytes);
  void commit();

 private:
  void create_temporary();
  /// Tries names until one is free. Leaves `errno` set if `create` fails for another reason.
  bool name_temporary(const std::function<bool(const char*)>& create);
  void require_open() const;
  /// Closes the file, so that a write with a gap in it can never be committed, and throws for `errno`.
  [[noreturn]] void abandon();

  std::filesystem::path path_;
  std::filesystem::path target_;     ///< `path_` with its links followed.
  std::filesystem::path temporary_;  ///< Empty while it has no name, and once renamed.
  FileHandle file_;
  std::uintmax_t room_;  ///< Under `ulimit -f`. A write past it would bring a signal that ends the process.
};

}  // namespace tegula::detail::formats
