// Tile messages. Each is a node of StarPU's graph: it acquires its tile in turn with the tasks, and releases it when
// MPI is done. Only the thread that submits the graph calls MPI.
//
// A rank whose graph has failed sends empty messages, which fail the graphs that receive them. So the news spreads with
// the data, and what is left of the call costs next to nothing.
//
// StarPU's own MPI layer is not used. It makes datatypes on the submitting thread while its own thread polls, which no
// thread level below MPI_THREAD_MULTIPLE allows, and it can stop listening on a communicator that it meets late.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/graph/state.hpp"
#include "runtime/graph/tile.hpp"

namespace tegula::detail {

class Transport {
 public:
  explicit Transport(MPI_Comm comm);

  /// See `Communicator`.
  void queue(Tile& tile, bool outgoing, int peer, GraphState& state);
  Traffic progress();
  void pass_header(std::span<Index> words, bool outgoing, int peer);

 private:
  struct Message {
    Transport* transport;
    GraphState* state;
    _starpu_data_state* handle;
    bool outgoing;
    int peer;
    int tag;
    Clock::time_point started{};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    Index column = 0;  ///< Where the piece that is on its way begins.
  };

  void start(std::unique_ptr<Message> message);
  /// Of one piece. Starts the next, or releases the tile.
  void finish(std::unique_ptr<Message> message, const MPI_Status& status);
  /// Receives a piece into scratch memory if it has arrived, so that only one such buffer is ever needed.
  void discard(std::unique_ptr<Message> message);

  MPI_Comm comm_;
  Index tags_ = 0;  ///< Those below this are for tiles, and this one is for headers.
  /// Both ends count the messages of each direction, so tags need no registry and cannot clash between contexts.
  std::unordered_map<int, std::array<Index, 2>> counts_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Message>> acquired_;  ///< Filled by whichever thread was last to use the tile.

  std::vector<std::unique_ptr<Message>> unwanted_;  ///< Receives for tiles that got no memory.
  std::vector<std::unique_ptr<Message>> started_;
  std::vector<MPI_Request> requests_;
  std::vector<int> finished_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace tegula::detail
