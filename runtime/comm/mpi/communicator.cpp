// A communicator over MPI.
#include "runtime/comm/communicator.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <tegula/error.hpp>

#include "runtime/comm/mpi/duplicate.hpp"
#include "runtime/comm/mpi/thread_level.hpp"
#include "runtime/comm/mpi/transport.hpp"

namespace tegula::detail {
namespace {

/// Calls `step(data, count)` on pieces whose length fits MPI's `int`.
template <class T, class Step>
void in_pieces(std::span<T> values, const Step& step) {
  constexpr std::size_t longest = std::size_t{1} << 26;
  for (std::size_t at = 0; at < values.size(); at += longest) {
    step(values.data() + at, static_cast<int>(std::min(longest, values.size() - at)));
  }
}

template <Reduction how>
void reduce_for_mpi(void* part, void* total, int* count, MPI_Datatype* /*type*/) {  // NOLINT(*-non-const-parameter)
  const auto size = static_cast<std::size_t>(*count);
  reduce(how, {static_cast<const double*>(part), size}, {static_cast<double*>(total), size});
}

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm original)
      : duplicate_(original), comm_(duplicate_.get()), transport_(direct_transport(duplicate_)) {
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void max(std::span<Index> values) const override { all_reduce(values, MPI_MAX); }
  void sum(std::span<Index> values) const override { all_reduce(values, MPI_SUM); }

  void combine(Reduction how, std::span<double> values) const override {
    constexpr std::array functions{reduce_for_mpi<Reduction::max>, reduce_for_mpi<Reduction::sum>,
                                   reduce_for_mpi<Reduction::hypot>};
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(functions.at(static_cast<std::size_t>(how)), 0, &op);
    in_pieces(values, [&](double* data, int count) {
      MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : data, rank_ == 0 ? data : nullptr, count, MPI_DOUBLE, op, 0, comm_);
      MPI_Bcast(data, count, MPI_DOUBLE, 0, comm_);
    });
    MPI_Op_free(&op);
  }

  void broadcast(std::string& bytes, int root) const override {
    auto length = static_cast<Index>(bytes.size());
    MPI_Bcast(&length, 1, MPI_INT64_T, root, comm_);
    bytes.resize(static_cast<std::size_t>(length));
    in_pieces(std::span(bytes), [&](char* data, int count) { MPI_Bcast(data, count, MPI_BYTE, root, comm_); });
  }

  [[nodiscard]] std::string scatter(std::vector<std::string> parts) const override {
    std::vector<int> counts;
    std::vector<int> starts;
    std::string all;
    for (const std::string& part : parts) {
      starts.push_back(static_cast<int>(all.size()));
      counts.push_back(static_cast<int>(part.size()));
      all += part;
    }
    int count = 0;
    MPI_Scatter(counts.data(), 1, MPI_INT, &count, 1, MPI_INT, 0, comm_);
    std::string mine(static_cast<std::size_t>(count), '\0');
    MPI_Scatterv(all.data(), counts.data(), starts.data(), MPI_BYTE, mine.data(), count, MPI_BYTE, 0, comm_);
    return mine;
  }

  [[nodiscard]] std::string fetch(std::string bytes, int from) const override {
    if (from == 0) return rank_ == 0 ? std::move(bytes) : std::string();
    const auto pass = [&](void* data, int count) {
      if (rank_ == from) MPI_Send(data, count, MPI_BYTE, 0, 0, comm_);
      if (rank_ == 0) MPI_Recv(data, count, MPI_BYTE, from, 0, comm_, MPI_STATUS_IGNORE);
    };
    std::size_t length = bytes.size();
    pass(&length, sizeof length);
    bytes.resize(length);
    in_pieces(std::span(bytes), pass);
    return rank_ == 0 ? std::move(bytes) : std::string();
  }

  [[nodiscard]] std::vector<Sharing> share_on_node(std::span<const Index> values) const override {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    int place = 0;
    int count = 0;
    MPI_Comm_rank(node, &place);
    MPI_Comm_size(node, &count);
    std::vector<Sharing> sharings;
    std::vector<Index> all(static_cast<std::size_t>(count));
    for (const Index value : values) {
      MPI_Allgather(&value, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, node);
      sharings.push_back({static_cast<int>(std::count(all.begin(), all.begin() + place, value)),
                          static_cast<int>(std::ranges::count(all, value))});
    }
    MPI_Comm_free(&node);
    return sharings;
  }

  // The first round makes the connections.
  [[nodiscard]] double measure_bandwidth() const override {
    constexpr int bytes = 512 << 10;
    std::vector<std::byte> buffer(2 * std::size_t{bytes});
    double best = 0;
    for (int round = 0; round < 3; ++round) {
      const double begin = MPI_Wtime();
      MPI_Sendrecv(buffer.data(), bytes, MPI_BYTE, (rank_ + (size_ / 2)) % size_, 0, &buffer[bytes], bytes, MPI_BYTE,
                   (rank_ + size_ - (size_ / 2)) % size_, 0, comm_, MPI_STATUS_IGNORE);
      best = std::max(best, bytes / (MPI_Wtime() - begin));
    }
    combine(Reduction::max, {&best, 1});
    return best;
  }

  // A host may still call from within `MPI_Finalize`.
  [[nodiscard]] Permit enter() override {
    Permit permit = enter_mpi();
    if (transport_->has_stopped()) transport_ = direct_transport(duplicate_);
    return permit;
  }

  void abort(const char* reason) const override { duplicate_.abort(reason); }

  const char* use_starpu([[maybe_unused]] const ProgressThread& thread) override {
#ifdef TEGULA_STARPU_MPI
    int level = 0;
    MPI_Query_thread(&level);
    std::array<Index, 1> too_low{level < MPI_THREAD_MULTIPLE ? 1 : 0};
    max(too_low);
    if (too_low[0] != 0) return "it needs MPI_THREAD_MULTIPLE";
    auto transport = starpu_transport(duplicate_, thread);
    if (!transport) return "it is in use by a context of other ranks, or another thread is starting it";
    transport_ = std::move(transport);
    return nullptr;
#else
    return "the StarPU of this build was not built for its MPI";
#endif
  }

  [[nodiscard]] const char* transport() const override { return transport_->name(); }
  void send(Tile& tile, int to, int priority, Index weight, GraphState& state) override {
    transport_->queue(tile, true, to, priority, weight, state);
  }
  void receive(Tile& tile, int from, GraphState& state) override { transport_->queue(tile, false, from, 0, 1, state); }
  Traffic progress() override { return transport_->progress(); }
  void pass_header(std::span<Index> words, bool outgoing, int peer) override {
    transport_->pass_header(words, outgoing, peer);
  }

 private:
  void all_reduce(std::span<Index> values, MPI_Op op) const {
    in_pieces(values,
              [&](Index* data, int count) { MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT64_T, op, comm_); });
  }

  Duplicate duplicate_;
  MPI_Comm comm_;
  std::unique_ptr<Transport> transport_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

std::unique_ptr<Communicator> duplicate(const void* communicator) {
  const auto permit = enter_mpi();
  MPI_Comm original = *static_cast<const MPI_Comm*>(communicator);
  if (original == MPI_COMM_NULL) throw InvalidArgument("Context: the communicator is MPI_COMM_NULL");
  int inter = 0;
  MPI_Comm_test_inter(original, &inter);
  if (inter != 0) throw InvalidArgument("Context: an intercommunicator cannot be used");
  int size = 0;
  MPI_Comm_size(original, &size);
  if (size == 1) return std::make_unique<Communicator>();
  return std::make_unique<MpiCommunicator>(original);
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return {text.data(), std::strcspn(text.data(), ",\n")};
}

}  // namespace tegula::detail
