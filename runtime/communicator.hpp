// The ranks of a context: collectives between graphs, and tile messages within them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tegula/types.hpp>

namespace tegula::detail {

class Tile;

/// How the parts of a size combine.
enum class Reduction { max, sum, hypot };

void reduce(Reduction how, std::span<const double> part, std::span<double> total);

/// This base class is a process on its own. The collectives may be called only while no tile is under way: the host
/// may have asked MPI for no threading, and StarPU's thread is silent only then.
class Communicator {
 public:
  using Callback = std::function<void()>;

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
  /// The value of each rank that shares this one's memory, in order, and this rank's place among them.
  [[nodiscard]] virtual std::pair<std::vector<Index>, int> gather_on_node(Index value) const { return {{value}, 0}; }

  /// Gets ready for tile messages, once StarPU runs.
  virtual void connect() {}
  /// Brackets a graph. Returns what undoes any change to MPI's settings.
  [[nodiscard]] virtual std::shared_ptr<void> enter_graph() const { return nullptr; }

  /// Queue a transfer behind the tasks that use the tile. Two ranks must queue theirs in the same order.
  virtual void send(Tile& /*tile*/, int /*to*/, int /*priority*/, Callback&& /*done*/) {}
  virtual void receive(Tile& /*tile*/, int /*from*/, Callback&& /*done*/) {}
};

/// Collective. Duplicates the `MPI_Comm` that `communicator` points to.
std::unique_ptr<Communicator> duplicate(const void* communicator);

/// The MPI library's name and version; empty in a build without MPI.
std::string mpi_version();

}  // namespace tegula::detail
