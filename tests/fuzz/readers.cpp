// libFuzzer's target for the reader that the extension in TEGULA_FUZZ_FORMAT names. A broken promise aborts, and so
// does any exception but a `FileError`. tools/fuzz sets the limits on time and memory.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <string_view>
#include <utility>

#include <tegula/error.hpp>

#include "tiles/io/format.hpp"
#include "tiles/io/input_file.hpp"
#include "tiles/io/limits.hpp"
#include "tiles/io/messages.hpp"

namespace tegula::detail::formats {
namespace {

namespace fs = std::filesystem;
using Complex = std::complex<double>;

void require(bool kept, std::string_view promise, std::string_view detail = {}) {
  if (kept) return;
  std::cerr << "Broken promise: " << promise << '\n' << detail << '\n';
  std::abort();
}

bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void check_wording(std::string_view text) {
  require(text.size() < 400, "a message is short", text);
  require(std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }), "a message is printable", text);
  require(!text.ends_with(file_changed), "both passes see the same file", text);
}

/// The message of the call's `FileError` after the file's name, or an empty one if it succeeds.
template <class Call>
std::string refusal(const fs::path& path, Call call) {
  try {
    call();
    return {};
  } catch (const FileError& error) {
    const std::string_view message = error.what();
    require(message.starts_with(path.native()), "an error names its file", message);
    const std::string_view rest = message.substr(path.native().size());
    check_wording(rest);
    return std::string(rest);
  }
}

/// Holds only the entries that it is given, since a short file may describe a vast matrix.
template <Scalar T>
class CheckedSink final : public Sink<T> {
 public:
  CheckedSink(const fs::path& path, const Header& header)
      : shape_(header.flattened()), allowance_(InputFile::content_size(path)) {}

  void set(Index row, Index col, Order order, std::span<const T> values) override {
    sets_ = true;
    for (const T value : values) {
      admit(row, col);
      require(entries.try_emplace({row, col}, value).second, "no entry is set twice");
      ++(order == Order::down_columns ? row : col);
    }
  }

  void add(Index row, Index col, T value) override {
    adds_ = true;
    admit(row, col);
    entries[{row, col}] += value;
  }

  [[nodiscard]] T at(Index row, Index col) const {
    const auto found = entries.find({row, col});
    return found == entries.end() ? T{} : found->second;
  }

  std::map<std::pair<Index, Index>, T> entries;

 private:
  void admit(Index row, Index col) {
    require(row >= 0 && row < shape_.rows && col >= 0 && col < shape_.cols, "entries lie within the shape");
    require(--allowance_ >= 0, "a file yields at most one entry a byte");
    require(!sets_ || !adds_, "a reader either sets or adds");
  }

  Header shape_;
  Index allowance_;
  bool sets_ = false;
  bool adds_ = false;
};

/// Equal in all but the payload of a NaN.
bool identical(Complex a, Complex b) {
  const auto same = [](double x, double y) {
    return std::signbit(x) == std::signbit(y) && (x == y || (std::isnan(x) && std::isnan(y)));
  };
  return same(a.real(), b.real()) && same(a.imag(), b.imag());
}

template <Scalar T>
void check_round_trip(const fs::path& path, const Header& shape, const CheckedSink<T>& matrix) {
  const auto writer = open_writer<T>(path, shape.rows, shape.cols, shape.vector);
  const bool down = writer->order() == Order::down_columns;
  for (Index k = 0; k < shape.rows * shape.cols; ++k) {
    const T value = down ? matrix.at(k % shape.rows, k / shape.rows) : matrix.at(k / shape.cols, k % shape.cols);
    writer->append({&value, 1});
  }
  writer->commit();

  const Header header = inspect(path);
  require(header.rows == shape.rows && header.cols == shape.cols, "a round trip keeps the shape", path.native());
  CheckedSink<T> copy(path, header);
  read_entries(path, header, copy);
  require(std::ssize(copy.entries) == shape.rows * shape.cols, "a round trip keeps every entry", path.native());
  for (const auto& [place, value] : copy.entries) {
    require(identical(value, matrix.at(place.first, place.second)), "a round trip keeps the values", path.native());
  }
}

/// Reads the file as `T`, and returns the refusal. A small matrix is also written to `copy`, unless that is empty.
template <Scalar T>
std::string check_read(const fs::path& path, const Header& header, const fs::path& copy) {
  constexpr Index most_written = 36;  // In one row, they still fit the shrunken `max_line_bytes`.
  CheckedSink<T> sink(path, header);
  std::string error = refusal(path, [&] { read_entries(path, header, sink); });
  if (!error.empty()) return error;
  const Header shape = header.flattened();
  const Index size = shape.rows * shape.cols;
  require(path.extension() == ".mtx" || std::ssize(sink.entries) == size, "a dense format sets every entry");
  if (!copy.empty() && size <= most_written) check_round_trip(copy, shape, sink);
  return {};
}

void check_file(const fs::path& path, std::size_t variant) {
  // A short gzip file may hold megabytes, for which the limits on time and memory are not meant.
  constexpr Index most_bytes = 8192;
  Index size = 0;
  if (!refusal(path, [&] { size = InputFile::content_size(path); }).empty() || size > most_bytes) return;
  Header header;
  if (!refusal(path, [&] { header = inspect(path); }).empty()) return;
  const Index count = header.count.value_or(1);
  require(header.rows >= 0 && header.cols >= 0 && count >= 0, "no size is negative");
  require(shape_fits(header.rows, header.cols) && shape_fits(header.rows * header.cols, count), "the shape fits");
  for (const std::string& note : header.notes) check_wording(note);

  // Writing is slow, so an input takes one type through one format.
  constexpr std::array copies{"copy.mtx", "copy.npy", "copy.csv", "copy.tsv", "copy.txt"};
  const auto copy = [&](std::size_t turn) {
    return variant % 4 == turn ? path.parent_path() / copies.at(variant % copies.size()) : fs::path();
  };
  const std::string widest = check_read<Complex>(path, header, copy(0));
  require(widest.empty() || path.extension() == ".mtx", "inspection finds every fault outside Matrix Market", widest);
  for (const std::string& error :
       {check_read<std::complex<float>>(path, header, copy(1)), check_read<double>(path, header, copy(2)),
        check_read<float>(path, header, copy(3))}) {
    require(error == widest || mentions(error, "overflows") || mentions(error, "cannot be read as"),
            "a fault does not depend on the type, unless the type is too narrow", error + '\n' += widest);
  }
}

/// A folder of this process's own, which is removed at a normal exit.
class Scratch {
 public:
  Scratch() {
    const char* const format = std::getenv("TEGULA_FUZZ_FORMAT");
    require(format != nullptr, "TEGULA_FUZZ_FORMAT is mtx, npy or csv");
    std::string folder = fs::temp_directory_path() / "tegula-fuzz-XXXXXX";
    require(::mkdtemp(folder.data()) != nullptr, "the scratch folder can be made", folder);
    input = (fs::path(folder) / "input").replace_extension(format);
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(input.parent_path(), ignored);
  }

  fs::path input;
};

}  // namespace
}  // namespace tegula::detail::formats

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace formats = tegula::detail::formats;
  static const formats::Scratch scratch;
  std::ofstream file(scratch.input, std::ios::binary);
  file << std::string_view(reinterpret_cast<const char*>(data), size);
  file.close();
  formats::require(file.good(), "the input can be written", scratch.input.native());
  formats::check_file(scratch.input, size);
  return 0;
}
