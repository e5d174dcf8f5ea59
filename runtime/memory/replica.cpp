#include "runtime/memory/replica.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <complex>

#include "runtime/device/devices.hpp"
#include "runtime/device/transfers.hpp"

namespace tegula::detail {
namespace {

std::complex<double> spare_entry;

Replica& as_replica(void* interface) { return *static_cast<Replica*>(interface); }

int device_of(unsigned node) {
  return starpu_node_get_kind(node) == STARPU_CUDA_RAM ? starpu_memory_node_get_devid(node) : devices::host;
}

void register_handle(starpu_data_handle_t handle, int home, void* interface) {
  const Replica& given = as_replica(interface);
  for (int node = 0; node < STARPU_MAXNODES; ++node) {
    on_node(handle, node) = given;
    if (node != home) on_node(handle, node).data = nullptr;
  }
}

starpu_ssize_t allocate(void* interface, unsigned node) {
  Replica& replica = as_replica(interface);
  const int device = device_of(node);
  const bool hopeless = replica.lost && device == devices::host;
  const Payer payer = device == devices::host ? replica.payer : Payer{};
  const Pool::Use use = starpu_worker_get_id() >= 0 ? Pool::Use::at_once : Pool::Use::later;  // Or it awaits a message.
  replica.buffer = hopeless ? Pool::Buffer{} : Pool::of(device).allocate(replica.bytes(), payer, use);
  replica.data = replica.buffer.data;
  replica.ld = replica.shape.rows;
  if (replica.data == nullptr) {
    if (device != devices::host) return -ENOMEM;  // StarPU evicts, and tries again.
    replica.data = &spare_entry;
    replica.lost = true;
  }
  return static_cast<starpu_ssize_t>(replica.bytes());
}

void release(void* interface, unsigned node) {
  Replica& replica = as_replica(interface);
  if (replica.buffer.data != nullptr) Pool::of(device_of(node)).release(std::exchange(replica.buffer, {}));
  replica.data = nullptr;
}

/// An evicted tile's buffer goes straight to another of the same size class.
void hand_over(Replica& to, const Replica& from) {
  to.buffer = from.buffer;
  to.data = from.data;
  to.ld = to.shape.rows;
}

int copy(void* from_interface, unsigned from_node, void* to_interface, unsigned to_node, void* async) {
  const Replica& from = as_replica(from_interface);
  const Replica& to = as_replica(to_interface);
  if (from.on_spare() || to.on_spare()) return 0;

  const auto source = reinterpret_cast<uintptr_t>(from.data);
  const auto target = reinterpret_cast<uintptr_t>(to.data);
  const auto bytes = [&](Index entries) { return static_cast<std::size_t>(entries) * from.element; };
  const auto [rows, cols] = from.shape;
  if (bytes(std::max(from.ld, to.ld)) <= INT_MAX) {  // CUDA's largest pitch.
    return starpu_interface_copy2d(source, 0, from_node, target, 0, to_node, bytes(rows),
                                   static_cast<std::size_t>(cols), bytes(from.ld), bytes(to.ld), async);
  }
  int status = 0;
  for (Index j = 0; j < cols; ++j) {
    if (starpu_interface_copy(source, bytes(j * from.ld), from_node, target, bytes(j * to.ld), to_node, bytes(rows),
                              async) != 0) {
      status = -EAGAIN;
    }
  }
  return status;
}

template <auto transfer>
[[maybe_unused]] int copy_across_bus(void* from_interface, unsigned /*from_node*/, void* to_interface,
                                     unsigned /*to_node*/, Stream stream) noexcept {
  const Replica& from = as_replica(from_interface);
  const Replica& to = as_replica(to_interface);
  if (from.on_spare() || to.on_spare()) return 0;
  const auto bytes = [](const Replica& a) {
    return as_bytes({static_cast<std::byte*>(a.data), a.shape.rows, a.shape.cols, a.ld}, a.element);
  };
  transfer(bytes(to), bytes(from), stream);
  return -EAGAIN;
}

std::size_t size_class(void* interface) { return Pool::size_class(as_replica(interface).bytes()); }

starpu_data_interface_ops make_interface() {
  static starpu_data_copy_methods copies{};
  copies.any_to_any = copy;
#ifdef TEGULA_CUDA
  copies.ram_to_cuda_async = copy_across_bus<devices::upload>;
  copies.cuda_to_ram_async = copy_across_bus<devices::download>;
#endif
  static std::array name{'t', 'i', 'l', 'e', '\0'};

  starpu_data_interface_ops ops{};
  ops.name = name.data();
  ops.interfaceid = static_cast<starpu_data_interface_id>(starpu_data_interface_get_next_id());
  ops.interface_size = sizeof(Replica);
  ops.dontcache = 1;  // The pools do that, and can be emptied.
  ops.copy_methods = &copies;
  ops.register_data_handle = register_handle;
  ops.allocate_data_on_node = allocate;
  ops.free_data_on_node = release;
  ops.cache_data_on_node = [](void* cached, void* from, unsigned) {
    as_replica(cached) = as_replica(from);
    hand_over(as_replica(from), {});
  };
  ops.reuse_data_on_node = [](void* to, const void* cached, unsigned) {
    hand_over(as_replica(to), *static_cast<const Replica*>(cached));
  };
  ops.to_pointer = [](void* interface, unsigned) { return as_replica(interface).data; };
  ops.get_size = [](starpu_data_handle_t handle) { return on_node(handle, STARPU_MAIN_RAM).bytes(); };
  ops.footprint = [](starpu_data_handle_t handle) {
    return static_cast<uint32_t>(size_class(&on_node(handle, STARPU_MAIN_RAM)) / 64);
  };
  ops.compare = [](void* a, void* b) { return size_class(a) == size_class(b) ? 1 : 0; };
  return ops;
}

}  // namespace

bool Replica::on_spare() const { return data == &spare_entry; }

starpu_data_interface_ops& replica_interface() {
  static starpu_data_interface_ops ops = make_interface();
  return ops;
}

Replica& on_node(starpu_data_handle_t handle, int node) {
  return as_replica(starpu_data_get_interface_on_node(handle, static_cast<unsigned>(node)));
}

int memory_node(int device) {
  for (unsigned node = 0; node < starpu_memory_nodes_get_count(); ++node) {
    if (device_of(node) == device) return static_cast<int>(node);
  }
  return STARPU_MAIN_RAM;
}

}  // namespace tegula::detail
