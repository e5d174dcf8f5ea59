// Matrix Market, NumPy and delimited text files, by extension. All of these are collective. Only rank 0's path counts.
// Ranks that share a .npy file read or write it together, and otherwise rank 0 streams it. No rank holds all of it.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tegula/batch.hpp>

namespace tegula {

/// What a file holds.
struct FileInfo {
  Index rows = 0;
  Index cols = 0;
  Type type = Type::f64;           ///< As stored for binary floating point, and f64 or c128 for text and integers.
  bool vector = false;             ///< A one-dimensional array, which is read as one column.
  std::vector<std::string> notes;  ///< What a reader skips or assumes, a sentence each.
  std::optional<Index> count{};    ///< Of the matrices in a three-dimensional array, which is a batch.
};

struct WriteOptions {
  /// Writes a single column as a one-dimensional array, where the format has one.
  bool vector = false;
};

namespace detail {
template <Scalar T>
TEGULA_API void read_into(const View<T>& a, const std::filesystem::path& path);
}

TEGULA_API FileInfo inspect(const Context& context, const std::filesystem::path& path);

/// Converts the entries to `T`. Complex entries cannot be read as real.
template <Scalar T>
TEGULA_API Matrix<T> read(const Context& context, const std::filesystem::path& path,
                          const Distribution& distribution = {});

/// The same into a matrix of the file's shape, by way of a copy. A bad file leaves it as it was.
template <Writable A>
void read_into(A&& a, const std::filesystem::path& path) {
  detail::read_into<ScalarOf<A>>(std::forward<A>(a), path);
}

/// The same for a batch, along the first of three axes. Its layout is row-major if the array is in C order.
template <Scalar T>
TEGULA_API Batch<T> read_batch(const Context& context, const std::filesystem::path& path);

namespace detail {
template <Scalar T>
TEGULA_API void write(const Stack& a, const std::filesystem::path& path);

template <Scalar T>
TEGULA_API void write(const View<const T>& a, const std::filesystem::path& path, const WriteOptions& options);
}  // namespace detail

/// Writes every bit. The file appears whole or not at all.
template <Readable A>
void write(const A& a, const std::filesystem::path& path, const WriteOptions& options = {}) {
  detail::write<ScalarOf<A>>(a, path, options);
}

/// The same for a batch, which needs `.npy`.
template <class T>
void write(const Batch<T>& a, const std::filesystem::path& path) {
  detail::write<std::remove_const_t<T>>(a.stack(), path);
}

/// Writes rank 0's indices, such as a permutation, as a vector of integers.
TEGULA_API void write(const Context& context, std::span<const Index> indices, const std::filesystem::path& path);

/// Writes one timeline of all workers and ranks, in the JSON that Perfetto and Chrome read, and starts a new one. The
/// context must have been made with `trace`.
TEGULA_API void write_trace(const Context& context, const std::filesystem::path& path);

}  // namespace tegula
