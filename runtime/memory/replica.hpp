// A tile as StarPU sees it: a data interface of our own.
//
// StarPU's matrix interface has 32-bit sizes, and retries a failed host allocation for ever. With this one such a tile
// is marked lost and points at a spare entry, so that the graph drains: its tasks fail, and its messages still flow.
#pragma once

#include <starpu.h>

#include "runtime/block.hpp"
#include "runtime/graph/failure.hpp"
#include "runtime/graph/trace.hpp"
#include "runtime/memory/pool.hpp"

namespace tegula::detail {

/// The copy of a tile in one memory.
struct Replica {
  Shape shape;
  std::size_t element = 0;
  void* data = nullptr;
  Index ld = 0;
  Pool::Buffer buffer;    ///< Empty where the memory is the caller's.
  Payer payer;            ///< For the host's replica.
  bool lost = false;      ///< Set on the host's replica only, and for good.
  Readiness readiness{};  ///< Likewise there, and only for a trace.

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(shape.rows * shape.cols) * element; }
  [[nodiscard]] bool on_spare() const;
};

starpu_data_interface_ops& replica_interface();

Replica& on_node(starpu_data_handle_t handle, int node);
inline Replica& on_host(starpu_data_handle_t handle) { return on_node(handle, STARPU_MAIN_RAM); }

inline bool is_lost(starpu_data_handle_t handle) { return on_host(handle).lost; }

/// The failure of whatever meets a lost tile.
inline Failure lost_tile() {
  return {Failure::Kind::resource, "out of memory: a tile does not fit the host's memory, or the context's cap on it"};
}

/// StarPU's memory node for a device of the running engine, or for the host.
int memory_node(int device);

}  // namespace tegula::detail
