// Writers for the three formats. Text has the fewest digits that read back as the same bits.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <string_view>

#include <tegula/error.hpp>

#include "runtime/scalars.hpp"
#include "tiles/io/csv/table_lines.hpp"
#include "tiles/io/extension.hpp"
#include "tiles/io/format.hpp"
#include "tiles/io/limits.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/npy/header.hpp"
#include "tiles/io/output_file.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

template <std::floating_point R>
void append_number(fmt::memory_buffer& text, R value) {
  fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), value);
}

/// A whole number gets a decimal point, so that a row is never taken for column numbers, nor `1,5` for one and a half.
template <std::floating_point R>
void append_cell(fmt::memory_buffer& text, R value) {
  const std::size_t start = text.size();
  append_number(text, value);
  std::string_view written = std::string_view(text.data(), text.size()).substr(start);
  consume(written, "-");
  if (all_digits(written)) text.append(std::string_view(".0"));
}

template <std::floating_point R>
void append_cell(fmt::memory_buffer& text, std::complex<R> value) {
  append_number(text, value.real());
  if (!std::signbit(value.imag())) text.push_back('+');
  append_number(text, value.imag());
  text.push_back('j');
}

std::string preamble(Format format, const Header& matrix) {
  if (format == Format::npy) return format_npy_header(matrix);
  if (format == Format::matrix_market) {
    const bool complex = matrix.type == Type::c64 || matrix.type == Type::c128;
    return fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", complex ? "complex" : "real", matrix.rows,
                       matrix.cols);
  }
  if (matrix.rows > 0 && matrix.cols > 0) return {};
  return fmt::format("{} {} x {}\n", empty_table_comment, matrix.rows, matrix.cols);
}

/// That of a vector of doubles, but for the name of the type.
std::string index_preamble(Format format, Index count) {
  std::string text = preamble(format, {.rows = count, .cols = 1, .type = Type::f64, .vector = true, .notes = {}});
  if (format == Format::npy) text.replace(text.find("f8"), 2, "i8");
  if (format == Format::matrix_market) text.replace(text.find("real"), 4, "integer");
  return text;
}

template <Scalar T>
class FileWriter final : public Writer<T> {
 public:
  FileWriter(const std::filesystem::path& path, const Header& matrix)
      : kind_(kind_of(path)),
        file_(path),
        cols_(matrix.cols),
        missing_(matrix.rows * matrix.cols * matrix.count.value_or(1)) {
    file_.write(preamble(kind_.format, matrix));
  }

  [[nodiscard]] Order order() const override {
    return kind_.format == Format::table ? Order::along_rows : Order::down_columns;
  }

  void append(std::span<const T> values) override {
    if (std::ssize(values) > missing_) {
      throw InvalidArgument(fmt::format("{}: more entries were given than the matrix has", file_.path().string()));
    }
    if (kind_.format == Format::npy) {
      file_.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    } else {
      append_text(values);
    }
    missing_ -= std::ssize(values);
  }

  void commit() override {
    if (missing_ > 0) throw InvalidArgument(fmt::format("{}: {} entries are missing", file_.path().string(), missing_));
    flush();
    file_.commit();
  }

 private:
  void append_text(std::span<const T> values) {
    for (const T value : values) {
      if (kind_.format == Format::table) {
        append_table_entry(value);
      } else {
        append_market_entry(value);
      }
      if (text_.size() >= buffer_bytes) flush();
    }
  }

  void append_market_entry(T value) {
    append_number(text_, std::real(value));
    if constexpr (is_complex<T>) {
      text_.push_back(' ');
      append_number(text_, value.imag());
    }
    text_.push_back('\n');
  }

  void append_table_entry(T value) {
    const std::size_t start = text_.size();
    append_cell(text_, value);
    const bool ends_row = ++column_ == cols_;
    text_.push_back(ends_row ? '\n' : kind_.delimiter);
    line_bytes_ += text_.size() - start;
    if (line_bytes_ > max_line_bytes) {
      fail(file_.path(), fmt::format("a row is longer than {} MiB as text; use .npy or .mtx", max_line_bytes >> 20U));
    }
    if (ends_row) {
      column_ = 0;
      line_bytes_ = 0;
    }
  }

  void flush() {
    file_.write({text_.data(), text_.size()});
    text_.clear();
  }

  FileKind kind_;
  OutputFile file_;
  Index cols_;
  Index missing_;
  fmt::memory_buffer text_;
  Index column_ = 0;
  std::size_t line_bytes_ = 0;  ///< Watched so that no table is written that could not be read back.
};

}  // namespace

template <Scalar T>
std::unique_ptr<Writer<T>> open_writer(const std::filesystem::path& path, Index rows, Index cols, bool vector) {
  if (rows < 0 || cols < 0 || !shape_fits(rows, cols)) {
    throw InvalidArgument(fmt::format("{}: cannot write a {} x {} matrix", path.string(), rows, cols));
  }
  const Header matrix{
      .rows = rows, .cols = cols, .type = type_of<T>, .vector = vector && (rows == 1 || cols == 1), .notes = {}};
  return std::make_unique<FileWriter<T>>(path, matrix);
}

template <Scalar T>
std::unique_ptr<Writer<T>> open_batch_writer(const std::filesystem::path& path, Index count, Index rows, Index cols) {
  if (kind_of(path).format != Format::npy) fail(path, "only .npy can hold a batch");
  return std::make_unique<FileWriter<T>>(path, Header{rows, cols, type_of<T>, false, {}, count});
}

#define INSTANTIATE(T)                                                                                  \
  template std::unique_ptr<Writer<T>> open_writer<T>(const std::filesystem::path&, Index, Index, bool); \
  template std::unique_ptr<Writer<T>> open_batch_writer<T>(const std::filesystem::path&, Index, Index, Index);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

void write_indices(std::span<const Index> indices, const std::filesystem::path& path) {
  const Format format = kind_of(path).format;
  OutputFile file(path);
  file.write(index_preamble(format, std::ssize(indices)));
  if (format == Format::npy) {
    file.write({reinterpret_cast<const char*>(indices.data()), indices.size_bytes()});
  } else {
    for (const Index index : indices) file.write(fmt::format("{}\n", index));
  }
  file.commit();
}

}  // namespace tegula::detail::formats
