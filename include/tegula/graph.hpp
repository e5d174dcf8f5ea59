// The caller's own tile algorithms, on the runtime of Tegula's.
//
// A codelet is a copyable struct with
//   name                        a string literal, for traces;
//   cpu(arguments...)           its body, whose parameter types are its access modes: `In`, `Out` or `InOut`;
//   cuda(stream, arguments...)  optionally, the same for tiles in a GPU's memory. It queues its work on the stream, and
//                               returns without waiting;
//   flops()                     optionally. With a GPU, a call that has only short tasks stays on the cores.
// All are const or static. A body reports failure by throwing, and must not call Tegula.
//
// The result is that of running the tasks one after another. A task runs on the rank that owns what it writes, which
// must be one rank, or else on the owner of its first tile. What it reads is sent there.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include <tegula/entries.hpp>
#include <tegula/report.hpp>
#include <tegula/view.hpp>

namespace tegula {

template <Scalar T>
struct In : TileView<const T> {};

template <Scalar T>
struct InOut : TileView<T> {};

/// The body writes every entry, and reads none before it has.
template <Scalar T>
struct Out : TileView<T> {};

namespace detail {
class UserGraph;
struct UserTile;

struct UserOperand {
  const Region* region;
  Type type;
  bool written;
};

struct UserArgument {
  const UserTile* tile;
  bool reads;
  bool writes;
};

struct UserTask {
  using Tiles = std::span<const TileView<std::byte>>;
  const char* name;
  double flops = 0;
  std::function<void(Tiles)> cpu{};
  std::function<void(Stream, Tiles)> cuda{};
};

TEGULA_API std::array<Index, 2> tile_counts(const UserGraph& graph, std::size_t operand);
TEGULA_API std::shared_ptr<const UserTile> tile_of(const UserGraph& graph, std::size_t operand, Index i, Index j);
TEGULA_API std::shared_ptr<const UserTile> zero_tile(UserGraph& graph, Type type, Index rows, Index cols,
                                                     const UserTile& beside);
TEGULA_API void submit(UserGraph& graph, int priority, UserTask task, std::span<const UserArgument> arguments);
TEGULA_API Report run_tasks(std::string_view name, std::span<const UserOperand> operands,
                            const std::function<void(UserGraph&)>& submit);

template <class... Ps>
struct Parameters {};

template <class Codelet, class... Ps>
Parameters<Ps...> parameters_of(void (Codelet::*)(Ps...) const);
template <class... Ps>
Parameters<Ps...> parameters_of(void (*)(Ps...));

template <class P>
struct ModeOf;

template <template <Scalar> class Mode, Scalar T>
struct ModeOf<Mode<T>> {
  static constexpr bool reads = !std::same_as<Mode<T>, tegula::Out<T>>;
  static constexpr bool writes = !std::same_as<Mode<T>, tegula::In<T>>;
  using Entry = std::conditional_t<writes, T, const T>;

  static Mode<T> bind(const TileView<std::byte>& a) {
    return {{reinterpret_cast<T*>(a.data), a.rows, a.cols, a.ld, a.row, a.col}};
  }
};
}  // namespace detail

/// Names a tile, whichever rank has it. Tasks only read one of `const T`.
template <class T>
struct TileHandle {
  std::shared_ptr<const detail::UserTile> tile;  ///< For Tegula's own use.

  operator TileHandle<const T>() const { return {tile}; }
};

/// A matrix as a grid of tiles: those of its distribution, cut at the edges of a block. A view with no tile size, or
/// with small blocks, gets default ones.
template <class T>
class Tiles {
 public:
  /// In tiles.
  [[nodiscard]] Index rows() const { return detail::tile_counts(*graph_, operand_)[0]; }
  [[nodiscard]] Index cols() const { return detail::tile_counts(*graph_, operand_)[1]; }
  [[nodiscard]] TileHandle<T> operator()(Index i, Index j) const { return {detail::tile_of(*graph_, operand_, i, j)}; }

  /// For Tegula's own use.
  Tiles(const detail::UserGraph& graph, std::size_t operand) : graph_(&graph), operand_(operand) {}

 private:
  const detail::UserGraph* graph_;
  std::size_t operand_;
};

class TaskGraph {
 public:
  /// Of the tasks that are ready, those submitted with the highest priority run first. It is within 2^20 of zero.
  int priority = 0;

  /// Takes a `TileHandle` for each parameter of the body. Blocks while too many tasks are pending.
  template <class Codelet, class... Handles>
  void submit(Codelet codelet, const Handles&... handles) {
    submit_as(decltype(detail::parameters_of(&Codelet::cpu)){}, std::index_sequence_for<Handles...>{}, codelet,
              handles...);
  }

  /// A tile of zeros on the rank of another. It lives as long as its handles and tasks, and its place is (0, 0).
  template <Scalar T, class U>
  [[nodiscard]] TileHandle<T> workspace(Index rows, Index cols, const TileHandle<U>& beside) {
    return {detail::zero_tile(*graph_, type_of<T>, rows, cols, *beside.tile)};
  }

  /// For Tegula's own use.
  explicit TaskGraph(detail::UserGraph& graph) : graph_(&graph) {}

 private:
  template <class Codelet, class... Ps, std::size_t... I>
  void submit_as(detail::Parameters<Ps...> /*of_body*/, std::index_sequence<I...> /*each*/, const Codelet& codelet,
                 const TileHandle<typename detail::ModeOf<Ps>::Entry>&... handles) {
    using detail::ModeOf;
    detail::UserTask task{Codelet::name};
    if constexpr (requires { &Codelet::flops; }) task.flops = codelet.flops();
    task.cpu = [codelet](auto tiles) { codelet.cpu(ModeOf<Ps>::bind(tiles[I])...); };
    if constexpr (requires { &Codelet::cuda; })
      task.cuda = [codelet](Stream stream, auto tiles) { codelet.cuda(stream, ModeOf<Ps>::bind(tiles[I])...); };
    const std::array arguments{detail::UserArgument{handles.tile.get(), ModeOf<Ps>::reads, ModeOf<Ps>::writes}...};
    detail::submit(*graph_, priority, std::move(task), arguments);
  }

  detail::UserGraph* graph_;
};

/// Collective. Calls `submit(graph, tiles...)` with the `Tiles` of each matrix, and returns when all tasks have run. A
/// const `Matrix` or a `View<const T>` is only read, and no other may overlap another operand.
///
/// All ranks must submit the same tasks in the same order, and `submit` must not call Tegula. If a body throws, later
/// ones are skipped, and an `Error` is thrown on every rank. If `submit` throws on several ranks, the job ends.
template <class Submit, Readable... A>
  requires(sizeof...(A) > 0)
Report run_tasks(std::string_view name, const Submit& submit, A&&... matrices) {
  const std::array operands{detail::UserOperand{&matrices.region(), type_of<ScalarOf<A>>, Writable<A>}...};
  return detail::run_tasks(name, operands, [&](detail::UserGraph& state) {
    TaskGraph graph(state);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      submit(graph, Tiles<std::conditional_t<Writable<A>, ScalarOf<A>, const ScalarOf<A>>>(state, I)...);
    }(std::index_sequence_for<A...>{});
  });
}

}  // namespace tegula
