// The transport for any thread level, and for ranks that have no core to spare.
//
// Its thread shares a core with a worker, and so polls rarely. But MPI may move a long message in many fragments, each
// of which needs both ends to poll, and does not tell when it has begun. So an empty message goes just before. Once
// that has arrived, both ends poll without a pause.
#include <algorithm>
#include <mutex>

#include "runtime/comm/mpi/transport.hpp"

namespace tegula::detail {
namespace {

/// Open MPI has up to three fragments of 32 kB under way in shared memory.
constexpr std::size_t most_unannounced_bytes = 96 << 10;
/// Polling goes on for as long as the message would take at 1 GB/s. A slower link has buffers, and can wait.
constexpr std::chrono::nanoseconds polling_per_byte{1};
/// A receiver that takes longer is not just asleep, but has not submitted that far.
constexpr std::chrono::microseconds longest_answer{1500};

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
    if (test() || !posted.empty()) return Traffic::moving;
    const Clock::time_point now = Clock::now();
    if (std::ranges::any_of(open_, &Open::has_begun)) return now < poll_until_ ? Traffic::moving : Traffic::due;
    return now < answer_due_ ? Traffic::due : Traffic::waiting;
  }

 private:
  /// What a request is for.
  struct Open {
    Message* message;
    bool is_notice;
    bool has_begun = false;
  };

  // The lock also keeps the graph's state alive: the message cannot end before it is released.
  void post(Message& message) override {
    const std::scoped_lock lock(mutex_);
    message.state->nudge();
    posted_.push_back(&message);
  }

  /// A rank that has failed sends no entries.
  void start(Message& message) {
    MPI_Datatype type = datatype_of(message.piece);
    const auto tag = static_cast<int>(message.number % header_tag());
    const auto open = [&](bool is_notice) {
      const int count = is_notice || message.has_failed ? 0 : 1;
      MPI_Request& request = requests_.emplace_back();
      if (message.outgoing) {  // Synchronously, so that no rank can bury a slower one in messages.
        MPI_Issend(message.piece.data, count, type, message.peer, tag, comm(), &request);
      } else {
        MPI_Irecv(message.piece.data, count, type, message.peer, tag, comm(), &request);
      }
      open_.push_back({&message, is_notice});
    };
    if (message.piece.bytes() > most_unannounced_bytes) {
      open(true);
      if (message.outgoing) answer_due_ = Clock::now() + longest_answer;
    }
    open(false);
    MPI_Type_free(&type);
  }

  /// Says whether any request has ended.
  bool test() {
    int count = 0;
    ended_.resize(requests_.size());
    statuses_.resize(requests_.size());
    MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, ended_.data(), statuses_.data());
    for (std::size_t k = 0; k < static_cast<std::size_t>(count); ++k)
      end(static_cast<std::size_t>(ended_[k]), statuses_[k]);
    std::erase_if(open_, [](const Open& open) { return open.message == nullptr; });
    std::erase(requests_, MPI_REQUEST_NULL);
    return count > 0;
  }

  // A notice lies just before its message. It has been matched when that ends, but MPI may not have said so yet.
  void end(std::size_t k, const MPI_Status& status) {
    Message* const message = std::exchange(open_[k].message, nullptr);
    if (message == nullptr) return;
    if (open_[k].is_notice) {
      open_[k + 1].has_begun = true;
      poll_until_ =
          std::max(poll_until_, Clock::now() + (static_cast<Index>(message->piece.bytes()) * polling_per_byte));
      return;
    }
    if (k > 0 && open_[k - 1].message == message) {
      MPI_Wait(&requests_[k - 1], MPI_STATUS_IGNORE);
      open_[k - 1].message = nullptr;
    }
    int bytes = 1;
    if (!message->outgoing && message->piece.bytes() > 0) MPI_Get_count(&status, MPI_BYTE, &bytes);
    finish(*message, bytes != 0);
  }

  std::mutex mutex_;
  std::vector<Message*> posted_;
  std::vector<Open> open_;
  std::vector<MPI_Request> requests_;
  std::vector<int> ended_;
  std::vector<MPI_Status> statuses_;
  Clock::time_point poll_until_;
  Clock::time_point answer_due_;
};

}  // namespace

std::unique_ptr<Transport> direct_transport(const Duplicate& comm) { return std::make_unique<DirectTransport>(comm); }

}  // namespace tegula::detail
