#include "runtime/comm/mpi/transport.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/memory/replica.hpp"

namespace tegula::detail {
namespace {

/// A larger tile travels in pieces of whole columns, one after another, so that even a rank without memory can take it.
constexpr Index piece_bytes = 16 << 20;

Index column_bytes(const Replica& tile) { return tile.shape.rows * static_cast<Index>(tile.element); }

/// The columns of the piece that begins at this one.
Index piece_width(const Replica& tile, Index first) {
  return std::min(tile.shape.cols - first, std::max<Index>(1, piece_bytes / std::max<Index>(1, column_bytes(tile))));
}

/// The stride is in bytes.
MPI_Datatype describe(const Replica& tile, Index cols, MPI_Aint stride) {
  const int element = static_cast<int>(tile.element);
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(static_cast<int>(tile.shape.rows), element, element, MPI_BYTE, &column);
  MPI_Type_create_hvector(static_cast<int>(cols), 1, stride, column, &whole);
  MPI_Type_free(&column);
  MPI_Type_commit(&whole);
  return whole;
}

}  // namespace

Transport::Transport(MPI_Comm comm) : comm_(comm) {
  int* largest = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest), &found);
  tags_ = *largest;
}

void Transport::queue(Tile& tile, bool outgoing, int peer, GraphState& state) {
  const auto tag = static_cast<int>(counts_[peer].at(outgoing ? 1 : 0)++ % tags_);
  const auto on_acquired = [](void* argument) {
    std::unique_ptr<Message> message(static_cast<Message*>(argument));
    // The lock also keeps the graph's state alive: the message cannot end before it is released.
    const std::scoped_lock lock(message->transport->mutex_);
    message->state->nudge();
    message->transport->acquired_.push_back(std::move(message));
  };
  state.begin(1);
  starpu_data_acquire_on_node_cb(tile.handle(), STARPU_MAIN_RAM, outgoing ? STARPU_R : STARPU_W, on_acquired,
                                 new Message{this, &state, tile.handle(), outgoing, peer, tag});
}

void Transport::start(std::unique_ptr<Message> message) {
  const Replica& tile = on_host(message->handle);
  if (message->state->recording && message->column == 0) message->started = Clock::now();
  if (tile.lost) message->state->fail(lost_tile());
  if (tile.on_spare() && !message->outgoing) return unwanted_.push_back(std::move(message));

  const Index stride = tile.on_spare() ? 0 : tile.ld * static_cast<Index>(tile.element);
  MPI_Datatype type = message->type = describe(tile, piece_width(tile, message->column), stride);
  void* const data = static_cast<std::byte*>(tile.data) + (message->column * stride);
  MPI_Request& request = requests_.emplace_back();
  if (message->outgoing) {  // Synchronously, so that no rank can bury a slower one in messages.
    MPI_Issend(data, message->state->failed() ? 0 : 1, type, message->peer, message->tag, comm_, &request);
  } else {
    MPI_Irecv(data, 1, type, message->peer, message->tag, comm_, &request);
  }
  started_.push_back(std::move(message));
}

void Transport::finish(std::unique_ptr<Message> message, const MPI_Status& status) {
  GraphState& state = *message->state;
  const Replica& tile = on_host(message->handle);
  if (!message->outgoing) {
    int received = 0;
    MPI_Get_count(&status, message->type, &received);
    if (received != 1 && tile.bytes() > 0) state.fail({Failure::Kind::echo, "a tile did not arrive"});
  }
  MPI_Type_free(&message->type);
  message->column += piece_width(tile, message->column);
  if (message->column < tile.shape.cols) return start(std::move(message));

  if (message->outgoing && state.recording)
    state.recording->message(message->peer, static_cast<Index>(tile.bytes()), message->started);
  starpu_data_release_on_node(message->handle, STARPU_MAIN_RAM);
  state.end(1);
}

void Transport::discard(std::unique_ptr<Message> message) {
  int arrived = 0;
  MPI_Status status;
  MPI_Iprobe(message->peer, message->tag, comm_, &arrived, &status);
  if (arrived == 0) return unwanted_.push_back(std::move(message));

  const Replica& tile = on_host(message->handle);
  const Index cols = piece_width(tile, message->column);
  std::vector<std::byte> scratch(static_cast<std::size_t>(cols * column_bytes(tile)));
  message->type = describe(tile, cols, column_bytes(tile));
  MPI_Recv(scratch.data(), 1, message->type, message->peer, message->tag, comm_, &status);
  finish(std::move(message), status);
}

void Transport::pass_header(std::span<Index> words, bool outgoing, int peer) {
  const auto count = static_cast<int>(words.size());
  const auto tag = static_cast<int>(tags_);
  MPI_Request request = MPI_REQUEST_NULL;
  if (outgoing) {
    MPI_Isend(words.data(), count, MPI_INT64_T, peer, tag, comm_, &request);
  } else {
    MPI_Irecv(words.data(), count, MPI_INT64_T, peer, tag, comm_, &request);
  }
  for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), done == 0;) {
    if (progress() != Traffic::moving) std::this_thread::yield();
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

Traffic Transport::progress() {
  std::vector<std::unique_ptr<Message>> acquired;
  {
    const std::scoped_lock lock(mutex_);
    acquired.swap(acquired_);
  }
  for (auto& message : acquired) start(std::move(message));
  for (auto& message : std::exchange(unwanted_, {})) discard(std::move(message));
  if (requests_.empty()) return unwanted_.empty() ? Traffic::none : Traffic::waiting;

  int count = 0;
  finished_.resize(requests_.size());
  statuses_.resize(requests_.size());
  MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, finished_.data(), statuses_.data());
  if (count == 0) return acquired.empty() ? Traffic::waiting : Traffic::moving;

  for (std::size_t k = 0; k < static_cast<std::size_t>(count); ++k)
    finish(std::move(started_[static_cast<std::size_t>(finished_[k])]), statuses_[k]);
  std::erase(started_, nullptr);
  std::erase(requests_, MPI_REQUEST_NULL);
  return Traffic::moving;
}

}  // namespace tegula::detail
