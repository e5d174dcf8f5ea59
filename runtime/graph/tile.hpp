// The unit that is ordered, moved and sent, and windows into it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/block.hpp"
#include "runtime/device/devices.hpp"
#include "runtime/memory/pool.hpp"

struct _starpu_data_state;  // NOLINT(*-reserved-identifier,*-identifier-naming)

namespace tegula::detail {

/// A tile's place in the caller's memory.
struct Origin {
  void* data = nullptr;
  Index ld = 0;
  int device = devices::host;
};

/// What decides the GPU of a tile's tasks: see `runtime/executors/placement.hpp`.
struct Affinity {
  static constexpr int none = -1;

  int dealt = none;    ///< The GPU that it was dealt to, by its place among those of the rank.
  bool fixed = false;  ///< Whether that GPU owns it. If not, it goes there only for want of a better place.
  std::atomic<int> device = devices::host;  ///< Where the tasks so far leave its entries.
};

/// On its owner, this stands for the entries of a tile, and on any other rank that needs it for a copy of them.
/// Unless it has an origin, it takes memory only when and where it is first written.
class Tile {
 public:
  /// A tile of a matrix has been `promised` its memory: see `Budget`.
  Tile(Shape shape, std::size_t element, int owner, Origin origin = {}, bool promised = false)
      : shape_(shape),
        element_(element),
        owner_(owner),
        promised_(promised),
        defined_(origin.data != nullptr),
        origin_(origin),
        affinity_{.device = origin.device} {}
  ~Tile();
  Tile(const Tile&) = delete;
  Tile& operator=(const Tile&) = delete;
  Tile(Tile&&) = delete;
  Tile& operator=(Tile&&) = delete;

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] std::size_t element() const { return element_; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(shape_.rows * shape_.cols) * element_; }
  [[nodiscard]] int owner() const { return owner_; }
  [[nodiscard]] bool has_origin() const { return origin_.data != nullptr; }
  [[nodiscard]] int origin_device() const { return origin_.device; }
  [[nodiscard]] Affinity& affinity() { return affinity_; }
  [[nodiscard]] _starpu_data_state* handle() const { return handle_; }

  /// Whether any task or message has been queued that gives this rank's entries a value.
  [[nodiscard]] bool defined() const { return defined_; }

  /// To be called before a write is queued. A new tile of a graph that has failed is `doomed`, and gets no memory.
  void define(Budget& budget, bool doomed);

  /// Frees the memory once the queued tasks are done with it.
  void drop();

  /// StarPU learns of a tile with an origin when a graph borrows it. It forgets it when the last gives it back, unless
  /// it has been on another device: the copy there is kept for later calls, for as long as the tile lives.
  void borrow(Budget& budget);
  /// Its origin must be current.
  void give_back();

  /// On the owner: the ranks that have been sent the current entries.
  std::vector<int>& holders() { return holders_; }

  /// On another rank: whether a task has been charged for the copy, in the submission window.
  bool& is_charged() { return is_charged_; }

  /// On the owner: whether it exists only to be sent, so that the send is charged for it.
  bool& is_send_buffer() { return is_send_buffer_; }

  /// What the check of messages knows it by.
  struct Label {
    Index number = -1;  ///< In its matrix; -1 for workspace.
    Index version = 0;  ///< The writes that its entries have had.
  };
  Label& label() { return label_; }

  /// What a `Planner` knows of it.
  std::shared_ptr<void>& shadow() { return shadow_; }

  /// Gives a tile that has no entries yet memory of its own, of which StarPU knows nothing.
  void allocate(Budget& budget);
  /// The same on a device that has so much `room` for tiles. Says whether it could.
  bool allocate_on(int device, std::size_t room);

  /// The entries at its origin, or else on the host. They must be current: with GPUs only `acquire` sees to that.
  Block<std::byte> at_hand();

  /// The entries on the host, for use outside any graph until `release`. Throws if they were lost.
  Block<std::byte> acquire();
  void release();

 private:
  void enrol(Budget& budget, bool doomed);

  Shape shape_;
  std::size_t element_;
  int owner_;
  bool promised_;
  bool defined_;
  bool is_charged_ = false;
  bool is_send_buffer_ = false;
  std::shared_ptr<void> shadow_;
  Origin origin_;
  Affinity affinity_;
  Pool::Buffer own_memory_;
  _starpu_data_state* handle_ = nullptr;
  std::vector<int> holders_;
  Label label_;
  std::mutex borrowing_;
  int borrowers_ = 0;
};

/// A rectangle within one tile.
struct Patch {
  std::shared_ptr<Tile> tile;
  Index row = 0;
  Index col = 0;
  Index rows = 0;
  Index cols = 0;

  [[nodiscard]] Shape shape() const { return {rows, cols}; }
  [[nodiscard]] int owner() const { return tile->owner(); }
  [[nodiscard]] bool whole() const { return shape() == tile->shape(); }

  /// Within `Tile::at_hand`.
  [[nodiscard]] Block<std::byte> at_hand() const {
    const Block<std::byte> all = tile->at_hand();
    return {all.data + ((row + (col * all.ld)) * static_cast<Index>(tile->element())), rows, cols, all.ld};
  }
};

/// An argument of a task.
template <class T>
struct Window : Patch {
  [[nodiscard]] Window block(Index i, Index j, Index m, Index n) const { return {{tile, row + i, col + j, m, n}}; }
  [[nodiscard]] Window row_range(Index i, Index m) const { return block(i, 0, m, cols); }
  [[nodiscard]] Window col_range(Index j, Index n) const { return block(0, j, rows, n); }
};

/// Windows of one width, stacked: the argument for a `List`.
template <class T>
using Windows = std::vector<Window<T>>;

/// A tile of its own, which lives until its last window is gone and its last task is done. The ranks that it concerns
/// must make it, and let go of it, at the same points of the graph.
template <class T>
Window<T> workspace(Index rows, Index cols, int owner) {
  return {{std::make_shared<Tile>(Shape{rows, cols}, sizeof(T), owner), 0, 0, rows, cols}};
}

/// Stands for any window of another rank's that this rank is never sent, in tasks that another rank runs.
template <class T>
Window<T> elsewhere() {
  return workspace<T>(0, 0, -1);
}

}  // namespace tegula::detail
