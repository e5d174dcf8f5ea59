// The transport over StarPU-MPI.
//
// That takes whole handles, so each piece gets one of its own, over the tile's memory. It does not tell the length of
// what it has received, so a rank that has failed sends a mark in place of the first entries.
#include <starpu_mpi.h>

#include <atomic>
#include <cstring>

#include "runtime/comm/mpi/starpu_mpi.hpp"
#include "runtime/comm/mpi/transport.hpp"

namespace tegula::detail {
namespace {

class StarpuTransport final : public Transport {
 public:
  StarpuTransport(const Duplicate& comm, std::shared_ptr<StarpuMpi> instance, std::size_t device_bytes)
      : Transport(comm),
        instance_(std::move(instance)),
        ranks_(instance_->translate(comm.get())),
        id_(comm.id()),
        most_on_devices_(StarpuMpi::reads_devices() ? device_bytes : 0) {}
  ~StarpuTransport() override {
    instance_.reset();
    StarpuMpi::stop_if_unused();
  }
  StarpuTransport(const StarpuTransport&) = delete;
  StarpuTransport& operator=(const StarpuTransport&) = delete;
  StarpuTransport(StarpuTransport&&) = delete;
  StarpuTransport& operator=(StarpuTransport&&) = delete;

  [[nodiscard]] const char* name() const override { return "starpu"; }
  [[nodiscard]] bool has_stopped() const override { return instance_->has_stopped(); }

 private:
  /// The context's random id, and what no other message of this rank's has. Should entries ever match, a call fails.
  using Mark = std::array<std::uint64_t, 2>;

  struct Posted {
    StarpuTransport* transport;
    Message* message;
    Mark mark;
    std::vector<std::byte> copy{};  ///< What travels in place of the piece, if anything does.
    starpu_data_handle_t handle = nullptr;
  };

  // A tile that waits for its receiver cannot be evicted, so too many would leave tasks no room.
  int source_of(Tile& tile) override {
    const int device = tile.affinity().device;
    if (device == devices::host || tile.bytes() <= short_bytes || on_devices_ + tile.bytes() > most_on_devices_)
      return STARPU_MAIN_RAM;
    on_devices_ += tile.bytes();
    return memory_node(device);
  }

  /// Each context counts on from a random one of 2^63 tags. StarPU-MPI would confuse a synchronous send with a receive
  /// of the same tag, so the direction is a part of it.
  [[nodiscard]] starpu_mpi_tag_t tag_of(const Message& message, bool upwards) const {
    return static_cast<starpu_mpi_tag_t>((id_ + (2 * static_cast<std::uint64_t>(message.number)) + (upwards ? 1 : 0)) &
                                         INT64_MAX);
  }

  static void copy_columns(const Replica& piece, std::byte* packed, bool packing) {
    const std::size_t length = static_cast<std::size_t>(piece.shape.rows) * piece.element;
    for (Index j = 0; j < piece.shape.cols; ++j, packed += length) {
      std::byte* const column =
          static_cast<std::byte*>(piece.data) + (j * piece.ld * static_cast<Index>(piece.element));
      std::memcpy(packing ? packed : column, packing ? column : packed, length);
    }
  }

  // A send that is not synchronous saves a round trip, but StarPU-MPI keeps what arrives early in memory of its own,
  // and must then get it at full length. So only short tiles go that way, in a copy that has room for the mark, and now
  // and then one of those too waits for its receiver.
  void post(Message& message) override {
    int rank = 0;
    MPI_Comm_rank(comm(), &rank);
    const auto [from, to] = message.outgoing ? std::pair(rank, message.peer) : std::pair(message.peer, rank);
    const starpu_mpi_tag_t tag = tag_of(message, from < to);
    const auto pair = (static_cast<std::uint64_t>(from) << 32U) + static_cast<std::uint64_t>(to);
    auto posted = std::make_unique<Posted>(Posted{this, &message, {id_ ^ pair, static_cast<std::uint64_t>(tag)}});

    Replica travelling = message.piece;
    int node = message.node;
    const bool is_short = message.tile().bytes() <= short_bytes;
    if (is_short || message.has_failed) {
      std::vector<std::byte>& copy = posted->copy;
      copy.resize(std::max(is_short ? message.piece.bytes() : 0, sizeof(Mark)));
      if (message.has_failed) std::memcpy(copy.data(), &posted->mark, sizeof(Mark));
      if (message.outgoing && !message.has_failed) copy_columns(message.piece, copy.data(), true);
      travelling = {.shape = {std::ssize(copy), 1},
                    .element = 1,
                    .data = copy.data(),
                    .ld = std::ssize(copy),
                    .buffer = {},
                    .payer = {}};
      node = STARPU_MAIN_RAM;
    }
    starpu_data_register(&posted->handle, node, &travelling, &replica_interface());

    starpu_data_handle_t handle = posted->handle;
    const int peer = ranks_[static_cast<std::size_t>(message.peer)];
    MPI_Comm all = instance_->comm();
    if (!message.outgoing) {
      starpu_mpi_irecv_detached(handle, peer, tag, all, on_done, posted.release());
    } else if (is_short && (message.number + 1) % SendQueue<Message>::most_messages != 0) {
      starpu_mpi_isend_detached_prio(handle, peer, tag, message.priority, all, on_done, posted.release());
    } else {
      starpu_mpi_issend_detached_prio(handle, peer, tag, message.priority, all, on_done, posted.release());
    }
  }

  static void on_done(void* argument) {
    std::unique_ptr<Posted> posted(static_cast<Posted*>(argument));
    Message& message = *posted->message;
    const void* const start = posted->copy.empty() ? message.piece.data : posted->copy.data();
    const bool arrived = message.outgoing || std::memcmp(start, &posted->mark, sizeof(Mark)) != 0;
    if (!message.outgoing && arrived && !posted->copy.empty()) copy_columns(message.piece, posted->copy.data(), false);
    if (is_lost(posted->handle)) message.state->fail(lost_tile());  // StarPU has taken it through the host after all.
    if (message.node != STARPU_MAIN_RAM) posted->transport->on_devices_ -= message.piece.bytes();
    starpu_data_unregister_submit(posted->handle);
    posted.reset();
    finish(message, arrived);
  }

  std::shared_ptr<StarpuMpi> instance_;
  std::vector<int> ranks_;  ///< In its communicator.
  std::uint64_t id_;
  std::size_t most_on_devices_;
  std::atomic<std::size_t> on_devices_ = 0;
};

}  // namespace

std::unique_ptr<Transport> starpu_transport(const Duplicate& comm, const ProgressThread& thread) {
  auto instance = StarpuMpi::join(comm.get(), thread);
  return instance ? std::make_unique<StarpuTransport>(comm, std::move(instance), thread.device_bytes) : nullptr;
}

}  // namespace tegula::detail
