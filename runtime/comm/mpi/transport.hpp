// Tile messages. Each is a node of StarPU's graph: it acquires its tile in turn with the tasks, and releases it when
// MPI is done. Two ranks match their messages by counting them.
//
// A rank whose graph has failed sends only the news of that, which fails the graphs that receive it. So it spreads with
// the data, and what is left of the call costs next to nothing.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/mpi/duplicate.hpp"
#include "runtime/comm/send_queue.hpp"
#include "runtime/graph/state.hpp"
#include "runtime/graph/tile.hpp"
#include "runtime/memory/replica.hpp"

namespace tegula::detail {

/// A committed type for all entries.
MPI_Datatype datatype_of(const Replica& tile);

/// What the transports share. They differ in who calls MPI.
class Transport {
 public:
  explicit Transport(const Duplicate& comm);
  virtual ~Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  Transport(Transport&&) = delete;
  Transport& operator=(Transport&&) = delete;

  // See `Communicator`.
  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual bool has_stopped() const { return false; }
  void queue(Tile& tile, bool outgoing, int peer, int priority, Index weight, GraphState& state);
  virtual Traffic progress() { return Traffic::none; }
  void pass_header(std::span<Index> words, bool outgoing, int peer);

 protected:
  struct Message {
    Transport* transport;
    GraphState* state;
    starpu_data_handle_t handle;
    bool outgoing;
    int peer;
    int priority;
    Index weight;
    Index number;  ///< Among those from its sender to its receiver.
    Index order;   ///< Among all of this rank's.
    int node = STARPU_MAIN_RAM;
    SendQueue<Message>* turns = nullptr;  ///< Where it has waited, if it has.
    Clock::time_point started{};

    // A large tile travels in pieces of whole columns, one after another, so that a rank without memory can take it.
    Index column = 0;
    Replica piece{};
    bool has_failed = false;  ///< Whether the sender is to leave out the entries.
    std::vector<std::byte> scratch{};

    [[nodiscard]] const Replica& tile() const { return on_node(handle, node); }
  };

  /// The memory that a tile is to be sent from.
  virtual int source_of(Tile& /*tile*/) { return STARPU_MAIN_RAM; }
  /// From any thread. Has the piece sent or received, and then calls `finish`.
  virtual void post(Message& message) = 0;
  /// `arrived` says that the sender had not failed. The transport and the graph may be gone when this returns.
  static void finish(Message& message, bool arrived);

  /// A shorter tile needs no turn to be thrown away.
  static constexpr std::size_t short_bytes = 8 << 10;

  [[nodiscard]] MPI_Comm comm() const { return comm_->get(); }
  /// The tags below this are for tiles.
  [[nodiscard]] int header_tag() const { return header_tag_; }

 private:
  static void on_acquired(void* argument);
  static void start_piece(Message& message) noexcept;

  const Duplicate* comm_;
  int header_tag_ = 0;
  Index queued_ = 0;
  std::unordered_map<int, std::array<Index, 2>> counts_;
  SendQueue<Message> sends_;
  SendQueue<Message> discards_;  ///< Receives for tiles that got no memory, which take scratch memory instead.
};

/// The thread that submits the graph calls MPI, within `progress`.
std::unique_ptr<Transport> direct_transport(const Duplicate& comm);

/// Collective. StarPU-MPI's own thread calls MPI. Null on all ranks if it runs for other ranks than these on any.
std::unique_ptr<Transport> starpu_transport(const Duplicate& comm, const ProgressThread& thread);

}  // namespace tegula::detail
