// Views of the caller's memory, on the host or on a GPU of the context.
//
// Making a view is local and copies nothing. Each call reads the memory afresh and leaves it current, and never touches
// its padding. On several ranks, a fault in one rank's arguments is thrown on all of them by the first call that uses
// the view.
#pragma once

#include <vector>

#include <tegula/matrix.hpp>

struct CUstream_st;

namespace tegula {

/// A `cudaStream_t`.
using Stream = CUstream_st*;

enum class Layout { column_major, row_major };

/// In place of a rank: all of them.
inline constexpr int every_rank = -1;

struct ViewOptions {
  Layout layout = Layout::column_major;
  /// For device, managed or pinned memory: each call starts after what is queued on this stream. Null is the default
  /// stream.
  Stream stream = nullptr;
  /// The rank that holds a plain array or the shards; the pointers of the others are ignored. With `every_rank`, rank
  /// 0's array is the one that is read, and a result goes to each rank whose pointer is not null.
  int rank = every_rank;
};

/// A block of whole rows or whole columns on one device.
template <class T>
struct Shard {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index ld = 0;
  Stream stream = nullptr;  ///< Stands in for the stream of the options.
};

/// Whether shards lie one under the other, or side by side.
enum class Split { rows, columns };

namespace detail {
TEGULA_API Region sharded(const Context& context, std::size_t element, const std::vector<Shard<const void>>& shards,
                          Split split, const ViewOptions& options);
TEGULA_API Region block_cyclic(const Context& context, std::size_t element, const Shard<const void>& whole,
                               const Distribution& distribution, const ViewOptions& options);
}  // namespace detail

/// A rows x cols array in which columns (or rows, if row-major) start `ld` entries apart.
template <class T>
View<T> view(const Context& context, T* data, Index rows, Index cols, Index ld, const ViewOptions& options = {}) {
  return View<T>(detail::sharded(context, sizeof(T), {{data, rows, cols, ld, options.stream}}, Split::rows, options));
}

/// A column-major array without padding.
template <class T>
View<T> view(const Context& context, T* data, Index rows, Index cols) {
  return view(context, data, rows, cols, rows);
}

/// A rows x cols matrix of which each rank holds its blocks in one local array, as in ScaLAPACK. The distribution must
/// give the tile size and the grid.
template <class T>
View<T> block_cyclic_view(const Context& context, T* local, Index rows, Index cols, Index local_ld,
                          const Distribution& distribution, const ViewOptions& options = {}) {
  return View<T>(
      detail::block_cyclic(context, sizeof(T), {local, rows, cols, local_ld, options.stream}, distribution, options));
}

/// A matrix made of shards, typically one per GPU.
template <class T>
View<T> sharded_view(const Context& context, const std::vector<Shard<T>>& shards, Split split,
                     const ViewOptions& options = {}) {
  std::vector<Shard<const void>> untyped;
  untyped.reserve(shards.size());
  for (const auto& s : shards) untyped.push_back({s.data, s.rows, s.cols, s.ld, s.stream ? s.stream : options.stream});
  return View<T>(detail::sharded(context, sizeof(T), untyped, split, options));
}

}  // namespace tegula
