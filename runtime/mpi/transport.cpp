#include "runtime/mpi/transport.hpp"

#include "runtime/replica.hpp"

namespace tegula::detail {
namespace {

/// Strides are in bytes and 64 bits wide. A lost tile has one spare entry, which then stands for all.
MPI_Datatype describe(const Replica& tile) {
  const int element = static_cast<int>(tile.element);
  const MPI_Aint step = tile.on_spare() ? 0 : element;
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(static_cast<int>(tile.shape.rows), element, step, MPI_BYTE, &column);
  MPI_Type_create_hvector(static_cast<int>(tile.shape.cols), 1, tile.ld * step, column, &whole);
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

void Transport::queue(Tile& tile, bool outgoing, int peer, Ledger& ledger) {
  const auto tag = static_cast<int>(counts_[peer].at(outgoing ? 1 : 0)++ % tags_);
  const auto on_acquired = [](void* argument) {
    std::unique_ptr<Message> message(static_cast<Message*>(argument));
    // The lock also keeps the ledger alive: the message cannot end before it is released.
    const std::scoped_lock lock(message->transport->mutex_);
    message->ledger->nudge();
    message->transport->acquired_.push_back(std::move(message));
  };
  ledger.begin(1);
  starpu_data_acquire_on_node_cb(tile.handle(), STARPU_MAIN_RAM, outgoing ? STARPU_R : STARPU_W, on_acquired,
                                 new Message{this, &ledger, tile.handle(), outgoing, peer, tag});
}

void Transport::start(std::unique_ptr<Message> message) {
  const Replica& tile = on_host(message->handle);
  if (message->ledger->recording) message->started = Clock::now();
  if (tile.lost) message->ledger->fail(lost_tile());
  MPI_Datatype type = describe(tile);
  MPI_Request& request = requests_.emplace_back();
  if (message->outgoing) {  // Synchronously, so that no rank can bury a slower one in messages.
    MPI_Issend(tile.data, message->ledger->failed() ? 0 : 1, type, message->peer, message->tag, comm_, &request);
  } else {
    MPI_Irecv(tile.data, 1, type, message->peer, message->tag, comm_, &request);
  }
  MPI_Type_free(&type);
  started_.push_back(std::move(message));
}

void Transport::finish(const Message& message, const MPI_Status& status) {
  Ledger& ledger = *message.ledger;
  const auto bytes = static_cast<Index>(on_host(message.handle).bytes());
  if (!message.outgoing) {
    MPI_Count received = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &received);
    if (received != bytes) ledger.fail({Failure::Kind::echo, "a tile did not arrive"});
  } else if (ledger.recording) {
    ledger.recording->message(message.peer, bytes, message.started);
  }
  starpu_data_release_on_node(message.handle, STARPU_MAIN_RAM);
  ledger.end(1);
}

Traffic Transport::progress() {
  std::vector<std::unique_ptr<Message>> acquired;
  {
    const std::scoped_lock lock(mutex_);
    acquired.swap(acquired_);
  }
  for (auto& message : acquired) start(std::move(message));
  if (requests_.empty()) return Traffic::none;

  int count = 0;
  finished_.resize(requests_.size());
  statuses_.resize(requests_.size());
  MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, finished_.data(), statuses_.data());
  if (count == 0) return acquired.empty() ? Traffic::waiting : Traffic::moving;

  for (std::size_t k = 0; k < static_cast<std::size_t>(count); ++k)
    finish(*std::exchange(started_[static_cast<std::size_t>(finished_[k])], nullptr), statuses_[k]);
  std::erase(started_, nullptr);
  std::erase(requests_, MPI_REQUEST_NULL);
  return Traffic::moving;
}

}  // namespace tegula::detail
