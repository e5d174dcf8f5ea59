#include "tiles/io/scatter.hpp"

#include <cstring>
#include <unordered_map>

#include "runtime/graph/failure.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

constexpr std::size_t batch_bytes = std::size_t{8} << 20;
constexpr std::size_t entries_per_look = 1 << 16;

/// Entries of one tile, which follow it in a batch.
struct Run {
  std::size_t tile;
  Index row;
  Index col;
  Index count;
  bool down;
  bool add;
};

/// This rank's tiles, held on the host.
template <Scalar T>
class Held {
 public:
  Held() = default;
  ~Held() {
    for (const auto& tile : tiles_) tile->release();
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  Held(Held&&) = delete;
  Held& operator=(Held&&) = delete;

  void acquire(const Graph& graph, const Tiled<T>& a) {
    const Ranges rows = a.row_ranges();
    for (const auto [i, j] : tiles_to_read(graph, a)) {
      const auto tile = a(i, j).tile;
      const Block<std::byte> raw = tile->acquire();
      tiles_.push_back(tile);
      blocks_[i.number + (j.number * rows.size())] = {reinterpret_cast<T*>(raw.data), raw.rows, raw.cols, raw.ld};
    }
  }

  void store(const Run& run, std::span<const char> bytes) const {
    const char* values = bytes.data();
    const Block<T>& block = blocks_.at(run.tile);
    T* target = &block(run.row, run.col);
    for (Index k = 0; k < run.count; ++k, values += sizeof(T), target += run.down ? 1 : block.ld) {
      T value;
      std::memcpy(&value, values, sizeof(T));
      *target = run.add ? *target + value : value;
    }
  }

  void store(std::string_view batch) const {
    for (Run run{}; !batch.empty(); batch.remove_prefix(static_cast<std::size_t>(run.count) * sizeof(T))) {
      std::memcpy(&run, batch.data(), sizeof run);
      batch.remove_prefix(sizeof run);
      store(run, batch);
    }
  }

 private:
  std::vector<std::shared_ptr<Tile>> tiles_;
  std::unordered_map<std::size_t, Block<T>> blocks_;
};

/// Rank 0's end. The first byte of each batch says whether another follows.
template <Scalar T>
class Dealer final : public formats::Sink<T> {
 public:
  Dealer(Graph& graph, Tiling tiling, const Held<T>& held)
      : ranks_(graph.ranks()), monitor_(graph.monitor()), tiling_(std::move(tiling)), held_(held) {}

  void set(Index row, Index col, formats::Order order, std::span<const T> values) override {
    deal(row, col, order == formats::Order::down_columns, false, values);
  }
  void add(Index row, Index col, T value) override { deal(row, col, true, true, {&value, 1}); }

  void abandon() {
    batches_ = empty_batches();
    flush(false);
  }

  void flush(bool more) {
    for (std::string& batch : batches_) batch[0] = more ? 1 : 0;
    (void)ranks_.scatter(std::exchange(batches_, empty_batches()));
    pending_ = 0;
  }

 private:
  [[nodiscard]] std::vector<std::string> empty_batches() const {
    return {static_cast<std::size_t>(ranks_.size()), std::string(1, 0)};
  }

  void deal(Index row, Index col, bool down, bool add, std::span<const T> values) {
    if (dealt_ += values.size(); dealt_ % entries_per_look < values.size()) {
      if (!add) monitor_.reach(static_cast<double>(dealt_) / tiling_.shape.area());
      monitor_.poll();
    }
    while (!values.empty()) {
      const std::size_t i = tiling_.rows.find(row);
      const std::size_t j = tiling_.cols.find(col);
      const Range rows = tiling_.rows.pieces[i].range;
      const Range cols = tiling_.cols.pieces[j].range;
      const Index count =
          std::min({std::ssize(values), down ? rows.end - row : cols.end - col, Index{batch_bytes / sizeof(T)}});
      const Run run{i + (j * tiling_.rows.pieces.size()), row - rows.begin, col - cols.begin, count, down, add};
      const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                   static_cast<std::size_t>(count) * sizeof(T));

      if (const int owner = tiling_.owner(i, j); owner == 0) {
        held_.store(run, bytes);
      } else {
        batches_[static_cast<std::size_t>(owner)].append(reinterpret_cast<const char*>(&run), sizeof run).append(bytes);
        pending_ += sizeof run + bytes.size();
        if (pending_ > batch_bytes) flush(true);
      }
      values = values.subspan(static_cast<std::size_t>(count));
      (down ? row : col) += count;
    }
  }

  const Communicator& ranks_;
  ProgressMonitor& monitor_;
  Tiling tiling_;
  const Held<T>& held_;
  std::vector<std::string> batches_ = empty_batches();
  std::size_t pending_ = 0;
  std::size_t dealt_ = 0;
};

}  // namespace

template <Scalar T>
void scatter_from_root(Graph& graph, const Tiled<T>& a, const std::function<void(formats::Sink<T>&)>& read) {
  const Communicator& ranks = graph.ranks();
  Held<T> held;
  collective_try(ranks, [&] { held.acquire(graph, a); });
  collective_try(ranks, [&] {
    if (ranks.rank() == 0) {
      Dealer<T> dealer(graph, a.tiling(), held);
      try {
        read(dealer);
      } catch (...) {
        dealer.abandon();
        throw;
      }
      dealer.flush(false);
      return;
    }
    for (bool more = true; more;) {
      const std::string batch = ranks.scatter({});
      more = batch[0] != 0;
      held.store(std::string_view(batch).substr(1));
    }
  });
}

#define INSTANTIATE(T) \
  template void scatter_from_root(Graph&, const Tiled<T>&, const std::function<void(formats::Sink<T>&)>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
