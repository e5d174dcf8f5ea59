// Matrix files as streams of entries. Nothing here knows about tiles or ranks, or holds more than a buffer of the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tegula/types.hpp>

namespace tegula::detail::formats {

/// What a file holds.
struct Header {
  Index rows = 0;
  Index cols = 0;
  Type type = Type::f64;           ///< As stored for binary floating point, and f64 or c128 for text and integers.
  bool vector = false;             ///< A one-dimensional array, which is read as one column.
  std::vector<std::string> notes;  ///< What was skipped or assumed, a sentence each.
  std::optional<Index> count{};    ///< Of the matrices in a three-dimensional array.
  bool row_major = false;          ///< How each of those is stored.

  /// What a sink is given of a batch: a column for each matrix, with its entries as they are stored.
  [[nodiscard]] Header flattened() const { return count ? Header{rows * cols, *count, type, false, {}} : *this; }
};

/// The direction in which consecutive values of a stream lie in the matrix.
enum class Order : std::uint8_t { down_columns, along_rows };

/// Takes the entries of a matrix that starts as all zeros. A reader uses either `set` or `add`, never both.
template <Scalar T>
class Sink {
 public:
  virtual ~Sink() = default;
  /// Stores values from (row, col) on, all within one column or one row.
  virtual void set(Index row, Index col, Order order, std::span<const T> values) = 0;
  virtual void add(Index row, Index col, T value) = 0;
};

/// Reads the header of a file in the format that its extension names. Throws `FileError`, also for a header that
/// promises more than the file can hold.
Header inspect(const std::filesystem::path& path);

/// Streams every entry of the file that `inspect` described as `header`. Throws `FileError` with the line or entry.
template <Scalar T>
void read_entries(const std::filesystem::path& path, const Header& header, Sink<T>& sink);

/// Writes a file that appears whole at `commit`, or not at all.
template <Scalar T>
class Writer {
 public:
  virtual ~Writer() = default;
  /// The order in which `append` expects the entries.
  [[nodiscard]] virtual Order order() const = 0;
  /// Takes the next entries; a call may begin and end anywhere in a column or row.
  virtual void append(std::span<const T> values) = 0;
  virtual void commit() = 0;
};

/// A writer for the format that the extension names. `vector` asks for a one-dimensional array where the format has
/// one. Throws `FileError` for a bad path or extension; a full disk is a `ResourceError`.
template <Scalar T>
std::unique_ptr<Writer<T>> open_writer(const std::filesystem::path& path, Index rows, Index cols, bool vector);

/// A writer for a batch, which only `.npy` can hold. It takes one matrix after another, each row by row.
template <Scalar T>
std::unique_ptr<Writer<T>> open_batch_writer(const std::filesystem::path& path, Index count, Index rows, Index cols);

/// Writes a whole vector of integers.
void write_indices(std::span<const Index> indices, const std::filesystem::path& path);

}  // namespace tegula::detail::formats
