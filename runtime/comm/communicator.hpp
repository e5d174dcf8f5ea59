// The ranks of a context: collectives between graphs, and tile messages within them.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <tegula/types.hpp>

#include "runtime/comm/sharing.hpp"

namespace tegula::detail {

class Engine;
class GraphState;
class Tile;

/// How the parts of a size combine.
enum class Reduction { max, sum, hypot };

void reduce(Reduction how, std::span<const double> part, std::span<double> total);

/// The state of this rank's tile messages. One that is `due` needs a poll soon.
enum class Traffic { none, waiting, due, moving };

/// What StarPU-MPI is given.
struct ProgressThread {
  std::shared_ptr<Engine> engine;
  std::vector<int> processors;
  std::size_t device_bytes;  ///< The most that sends may hold in the memory of GPUs.
};

/// This base class is a process on its own. The collectives may be called only while no tile is under way, since they
/// would hold it up.
class Communicator {
 public:
  Communicator() = default;
  virtual ~Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  Communicator(Communicator&&) = delete;
  Communicator& operator=(Communicator&&) = delete;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }

  virtual void max(std::span<Index> /*values*/) const {}
  virtual void sum(std::span<Index> /*values*/) const {}
  /// Leaves the same bits on every rank.
  virtual void combine(Reduction /*how*/, std::span<double> /*values*/) const {}
  virtual void broadcast(std::string& /*bytes*/, int /*root*/) const {}
  /// Returns this rank's element of rank 0's `parts`.
  [[nodiscard]] virtual std::string scatter(std::vector<std::string> parts) const { return std::move(parts[0]); }
  /// Returns on rank 0 the bytes of rank `from`, and elsewhere nothing. Only those two take part.
  [[nodiscard]] virtual std::string fetch(std::string bytes, int /*from*/) const { return bytes; }
  /// For each value, how this rank stands among those of its node that give the same one.
  [[nodiscard]] virtual std::vector<Sharing> share_on_node(std::span<const Index> values) const {
    return std::vector<Sharing>(values.size());
  }
  /// The bytes a second that the best placed rank can send to one far from it, by a short trial.
  [[nodiscard]] virtual double measure_bandwidth() const { return 0; }

  /// To be held during a call. Throws if the calling thread may not use MPI now.
  using Permit = std::unique_lock<std::recursive_mutex>;
  [[nodiscard]] virtual Permit enter() { return {}; }

  /// Ends all ranks with a message, for a failure that the others cannot be told of. Does nothing for a process alone.
  virtual void abort(const char* /*reason*/) const {}

  /// Collective. Has StarPU-MPI carry the tiles from now on. If it cannot, all ranks get the reason.
  virtual const char* use_starpu(const ProgressThread& /*thread*/) { return "there is only one rank"; }
  /// What carries the tiles.
  [[nodiscard]] virtual const char* transport() const { return "none"; }

  /// Queue a transfer behind the tasks that use the tile, and enter it in the graph's state. Two ranks must queue
  /// theirs in the same order.
  virtual void send(Tile& /*tile*/, int /*to*/, int /*priority*/, Index /*weight*/, GraphState& /*state*/) {}
  virtual void receive(Tile& /*tile*/, int /*from*/, GraphState& /*state*/) {}
  /// Starts the transfers whose turn has come, and ends those that are done. Unless it returns `none`, nothing moves
  /// between calls of this.
  virtual Traffic progress() { return Traffic::none; }
  /// Sends or receives a few words at once. Tiles keep moving until that is done.
  virtual void pass_header(std::span<Index> /*words*/, bool /*outgoing*/, int /*peer*/) {}
};

/// Collective. Duplicates the `MPI_Comm` that `communicator` points to.
std::unique_ptr<Communicator> duplicate(const void* communicator);

/// The MPI library's name and version; empty in a build without MPI.
std::string mpi_version();

}  // namespace tegula::detail
