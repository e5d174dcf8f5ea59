#include "runtime/comm/mpi/transport.hpp"

#include <algorithm>
#include <thread>

namespace tegula::detail {
namespace {

constexpr Index most_piece_bytes = 16 << 20;

/// The pieces are about alike, so none of a large tile is short.
Index piece_width(const Replica& tile) {
  const Index pieces = (static_cast<Index>(tile.bytes()) + most_piece_bytes - 1) / most_piece_bytes;
  return pieces <= 1 ? tile.shape.cols : (tile.shape.cols + pieces - 1) / pieces;
}

}  // namespace

MPI_Datatype datatype_of(const Replica& tile) {
  const int element = static_cast<int>(tile.element);
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(static_cast<int>(tile.shape.rows), element, element, MPI_BYTE, &column);
  MPI_Type_create_hvector(static_cast<int>(tile.shape.cols), 1, tile.ld * element, column, &whole);
  MPI_Type_free(&column);
  MPI_Type_commit(&whole);
  return whole;
}

Transport::Transport(const Duplicate& comm) : comm_(&comm) {
  int* largest = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest), &found);
  header_tag_ = *largest;
}

void Transport::queue(Tile& tile, bool outgoing, int peer, int priority, Index weight, GraphState& state) {
  const Index number = counts_[peer].at(outgoing ? 1 : 0)++;
  const int node = outgoing && !state.failed() ? source_of(tile) : STARPU_MAIN_RAM;
  auto* const message =
      new Message{this, &state, tile.handle(), outgoing, peer, priority, weight, number, queued_++, node};
  state.begin(weight);
  starpu_data_acquire_on_node_cb(tile.handle(), node, outgoing ? STARPU_R : STARPU_W, on_acquired, message);
}

// The news of a failure takes no time, and a rank that throws tiles away needs them in their order.
void Transport::on_acquired(void* argument) {
  Message& message = *static_cast<Message*>(argument);
  const Replica& tile = message.tile();
  if (is_lost(message.handle)) message.state->fail(lost_tile());
  if (message.outgoing && !message.state->failed()) message.turns = &message.transport->sends_;
  if (!message.outgoing && tile.on_spare() && tile.bytes() > short_bytes) message.turns = &message.transport->discards_;
  if (message.turns == nullptr) return start_piece(message);

  const int priority = message.outgoing ? message.priority : 0;
  for (Message* due :
       message.turns->push(&message, message.order, priority, message.peer, static_cast<Index>(tile.bytes())))
    start_piece(*due);
}

void Transport::start_piece(Message& message) noexcept try {
  const Replica& tile = message.tile();
  if (message.state->recording && message.column == 0) message.started = Clock::now();
  message.has_failed = message.outgoing && message.state->failed();
  Replica& piece = message.piece;
  piece.shape = {tile.shape.rows, std::min(piece_width(tile), tile.shape.cols - message.column)};
  piece.element = tile.element;
  piece.ld = tile.ld;
  if (tile.on_spare()) {
    message.scratch.resize(message.outgoing ? 0 : piece.bytes());
    piece.data = message.scratch.data();
  } else {
    piece.data = static_cast<std::byte*>(tile.data) + (message.column * tile.ld * static_cast<Index>(tile.element));
  }
  message.transport->post(message);
} catch (const std::bad_alloc&) {
  message.transport->comm_->abort("out of memory for a message");
}

void Transport::finish(Message& message, bool arrived) {
  GraphState& state = *message.state;
  if (!arrived) state.fail({Failure::Kind::echo, "a tile did not arrive"});
  message.column += message.piece.shape.cols;
  if (message.column < message.tile().shape.cols) return start_piece(message);

  std::unique_ptr<Message> done(&message);
  if (done->outgoing && state.recording)
    state.recording->message(done->peer, static_cast<Index>(done->tile().bytes()), done->started);
  const std::vector<Message*> due = done->turns == nullptr ? std::vector<Message*>() : done->turns->finish(done->order);
  starpu_data_release_on_node(done->handle, done->node);
  const Index weight = done->weight;
  done.reset();
  for (Message* next : due) start_piece(*next);
  state.end(weight);
}

void Transport::pass_header(std::span<Index> words, bool outgoing, int peer) {
  const auto count = static_cast<int>(words.size());
  MPI_Request request = MPI_REQUEST_NULL;
  if (outgoing) {
    MPI_Isend(words.data(), count, MPI_INT64_T, peer, header_tag_, comm(), &request);
  } else {
    MPI_Irecv(words.data(), count, MPI_INT64_T, peer, header_tag_, comm(), &request);
  }
  for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), done == 0;) {
    if (progress() != Traffic::moving) std::this_thread::yield();
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace tegula::detail
