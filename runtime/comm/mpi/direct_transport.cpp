// The transport for any thread level, and for ranks that have no core to spare.
#include <mutex>

#include "runtime/comm/mpi/transport.hpp"

namespace tegula::detail {
namespace {

/// A poll that takes longer has copied a part of some message.
constexpr std::chrono::microseconds longest_idle_poll{10};

class DirectTransport final : public Transport {
 public:
  using Transport::Transport;

  [[nodiscard]] const char* name() const override { return "direct"; }

  Traffic progress() override {
    std::vector<Message*> posted;
    {
      const std::scoped_lock lock(mutex_);
      posted.swap(posted_);
    }
    for (Message* message : posted) start(*message);
    if (requests_.empty()) return Traffic::none;

    int count = 0;
    finished_.resize(requests_.size());
    statuses_.resize(requests_.size());
    const Clock::time_point begin = Clock::now();
    MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, finished_.data(), statuses_.data());
    if (count == 0)
      return posted.empty() && Clock::now() - begin < longest_idle_poll ? Traffic::waiting : Traffic::moving;

    for (std::size_t k = 0; k < static_cast<std::size_t>(count); ++k) {
      Message& message = *std::exchange(started_[static_cast<std::size_t>(finished_[k])], nullptr);
      int bytes = 1;
      if (!message.outgoing && message.piece.bytes() > 0) MPI_Get_count(&statuses_[k], MPI_BYTE, &bytes);
      finish(message, bytes != 0);
    }
    std::erase(started_, nullptr);
    std::erase(requests_, MPI_REQUEST_NULL);
    return Traffic::moving;
  }

 private:
  // The lock also keeps the graph's state alive: the message cannot end before it is released.
  void post(Message& message) override {
    const std::scoped_lock lock(mutex_);
    message.state->nudge();
    posted_.push_back(&message);
  }

  /// A rank that has failed sends an empty message.
  void start(Message& message) {
    MPI_Datatype type = datatype_of(message.piece);
    const auto tag = static_cast<int>(message.number % header_tag());
    MPI_Request& request = requests_.emplace_back();
    if (message.outgoing) {  // Synchronously, so that no rank can bury a slower one in messages.
      MPI_Issend(message.piece.data, message.has_failed ? 0 : 1, type, message.peer, tag, comm(), &request);
    } else {
      MPI_Irecv(message.piece.data, 1, type, message.peer, tag, comm(), &request);
    }
    MPI_Type_free(&type);
    started_.push_back(&message);
  }

  std::mutex mutex_;
  std::vector<Message*> posted_;
  std::vector<Message*> started_;
  std::vector<MPI_Request> requests_;
  std::vector<int> finished_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace

std::unique_ptr<Transport> direct_transport(const Duplicate& comm) { return std::make_unique<DirectTransport>(comm); }

}  // namespace tegula::detail
