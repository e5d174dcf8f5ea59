#include "tiles/formats/input_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "tiles/formats/limits.hpp"
#include "tiles/formats/messages.hpp"
#include "tiles/formats/text.hpp"

namespace tegula::detail::formats {

void InputFile::Close::operator()(gzFile_s* file) const noexcept { ::gzclose(file); }

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) fail_system(path_, "open", errno);
  require_regular(path_, status.st_mode);
  stored_size_ = status.st_size;
  file_.reset(::gzopen(path_.c_str(), "rbe"));
  if (!file_) fail_system(path_, "open", errno);
}

std::size_t InputFile::read(std::span<char> into) {
  const int count = ::gzread(file_.get(), into.data(), static_cast<unsigned>(into.size()));
  require_no_error();
  return static_cast<std::size_t>(count);
}

Index InputFile::content_size(const std::filesystem::path& path) {
  InputFile file(path);
  const bool compressed = ::gzdirect(file.file_.get()) == 0;
  file.require_no_error();
  const Index size = compressed ? file.skip_to_end() : file.stored_size_;
  if (size == 0) fail(path, "the file is empty");
  return size;
}

Index InputFile::skip_to_end() {
  std::vector<char> buffer(buffer_bytes);
  Index skipped = 0;
  while (const std::size_t count = read(buffer)) {
    skipped += static_cast<Index>(count);
    // Otherwise zlib takes a stream for complete if it is cut off just where a read ends.
    ::gzclearerr(file_.get());
  }
  return skipped;
}

void InputFile::require_no_error() const {
  int code = Z_OK;
  std::string_view reason = ::gzerror(file_.get(), &code);
  if (code == Z_OK) return;
  if (code == Z_ERRNO) fail_system(path_, "read", errno);
  if (code == Z_MEM_ERROR) fail_system(path_, "read", ENOMEM);
  if (code == Z_BUF_ERROR) fail(path_, "the gzip data is truncated; copy or download the file again");
  consume(reason, path_.native() + ": ");
  fail(path_, fmt::format("the gzip data is corrupt ({}); copy or download the file again", reason));
}

}  // namespace tegula::detail::formats
