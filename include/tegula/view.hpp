// Views of the caller's memory, on the host or on a GPU of the context.
//
// Making a view is local and copies nothing. Each call reads the memory afresh and leaves it current, and never touches
// its padding. On several ranks, a fault in one rank's arguments is thrown on all of them by the first call that uses
// the view.
#pragma once

#include <array>
#include <memory>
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
  /// Is kept alive for as long as the view, its blocks, or a factorization that was made in its memory.
  std::shared_ptr<const void> owner{};
  /// Of a block-cyclic view, where it differs from the other blocks, as a descriptor of PBLAS allows.
  TileSize first_block{};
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
struct Element {
  std::size_t size;
  bool complex;
};

template <class T>
inline constexpr Element element_of{sizeof(T), requires(T x){x.imag();
}  // namespace detail
};  // namespace tegula

TEGULA_API Region sharded(const Context& context, Element element, const std::vector<Shard<const void>>& shards,
                          Split split, const ViewOptions& options);
TEGULA_API Region block_cyclic(const Context& context, Element element, const Shard<const void>& whole,
                               const Distribution& distribution, const ViewOptions& options);
/// Column-major or row-major, as the strides of its rows and columns allow.
TEGULA_API Region strided(const Context& context, Element element, const void* data, std::array<Index, 2> shape,
                          std::array<Index, 2> strides, ViewOptions options);
}  // namespace detail

/// An object with the members of a dense Eigen matrix, map or block.
template <class M>
concept EigenLike = requires(M& m) { m.data(), m.rows(), m.cols(), m.rowStride(), m.colStride(); };

/// An object with those of a `std::mdspan` of rank one or two.
template <class M>
concept MdspanLike =
    requires(M& m) { m.data_handle(), m.extent(0), m.stride(0); } && std::remove_cvref_t<M>::rank() - 1 < 2;

/// A rows x cols array in which columns (or rows, if row-major) start `ld` entries apart.
template <class T>
View<T> view(const Context& context, T* data, Index rows, Index cols, Index ld, const ViewOptions& options = {}) {
  return View<T>(
      detail::sharded(context, detail::element_of<T>, {{data, rows, cols, ld, options.stream}}, Split::rows, options));
}

/// A column-major array without padding.
template <class T>
View<T> view(const Context& context, T* data, Index rows, Index cols) {
  return view(context, data, rows, cols, rows);
}

/// The same from an object that knows its shape and layout. Its rows or its columns must be contiguous, and a vector is
/// a column.
template <class M>
  requires EigenLike<M> || MdspanLike<M>
auto view(const Context& context, M&& m, const ViewOptions& options = {}) {  // NOLINT(*-missing-std-forward)
  const auto of = [&]<class T>(T* data, auto rows, auto cols, auto down, auto across) {
    return View<T>(detail::strided(context, detail::element_of<T>, data,
                                   {static_cast<Index>(rows), static_cast<Index>(cols)},
                                   {static_cast<Index>(down), static_cast<Index>(across)}, options));
  };
  if constexpr (EigenLike<M>) {
    static_assert(
        std::is_lvalue_reference_v<M> || !requires { m.conservativeResize(0, 0); },
        "a view would outlive this matrix: pass it in a std::shared_ptr");
    return of(m.data(), m.rows(), m.cols(), m.rowStride(), m.colStride());
  } else if constexpr (std::remove_cvref_t<M>::rank() == 1) {
    return of(m.data_handle(), m.extent(0), 1, m.stride(0), 1);
  } else {
    return of(m.data_handle(), m.extent(0), m.extent(1), m.stride(0), m.stride(1));
  }
}

/// The same, with the object as the view's `owner`.
template <class M>
  requires EigenLike<M> || MdspanLike<M>
auto view(const Context& context, const std::shared_ptr<M>& m, ViewOptions options = {}) {
  options.owner = m;
  return view(context, *m, options);
}

/// A rows x cols matrix of which each rank holds its blocks in one local array, as in ScaLAPACK. The distribution must
/// give the tile size and the grid.
template <class T>
View<T> block_cyclic_view(const Context& context, T* local, Index rows, Index cols, Index local_ld,
                          const Distribution& distribution, const ViewOptions& options = {}) {
  return View<T>(detail::block_cyclic(context, detail::element_of<T>, {local, rows, cols, local_ld, options.stream},
                                      distribution, options));
}

/// A matrix made of shards, typically one per GPU.
template <class T>
View<T> sharded_view(const Context& context, const std::vector<Shard<T>>& shards, Split split,
                     const ViewOptions& options = {}) {
  std::vector<Shard<const void>> untyped;
  untyped.reserve(shards.size());
  for (const auto& s : shards) untyped.push_back({s.data, s.rows, s.cols, s.ld, s.stream ? s.stream : options.stream});
  return View<T>(detail::sharded(context, detail::element_of<T>, untyped, split, options));
}

}  // namespace tegula
