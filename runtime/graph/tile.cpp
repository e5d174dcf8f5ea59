#include "runtime/graph/tile.hpp"

#include <algorithm>

#include "runtime/context/fork.hpp"
#include "runtime/memory/replica.hpp"

namespace tegula::detail {

Tile::~Tile() {
  drop();
  if (own_memory_.data != nullptr) Pool::of(origin_.device).release(own_memory_);
}

void Tile::enrol(Budget& budget, bool doomed) {
  Replica replica{.shape = shape_,
                  .element = element_,
                  .data = origin_.data,
                  .ld = origin_.ld,
                  .buffer = {},
                  .payer = {&budget, promised_},
                  .lost = doomed};
  starpu_data_register(&handle_, has_origin() ? memory_node(origin_.device) : -1, &replica, &replica_interface());
}

void Tile::define(Budget& budget, bool doomed) {
  if (handle_ == nullptr) enrol(budget, doomed);
  defined_ = true;
}

void Tile::drop() {
  if (handle_ == nullptr) return;
  if (!is_forked()) {
    starpu_data_unregister_submit(handle_);
  } else if (const Pool::Buffer& buffer = on_host(handle_).buffer; buffer.data != nullptr) {
    Pool::of(devices::host).release(buffer);
  }
  handle_ = nullptr;
  defined_ = is_charged_ = false;
  affinity_.device = devices::host;
}

void Tile::borrow(Budget& budget) {
  const std::scoped_lock lock(borrowing_);
  ++borrowers_;
  if (handle_ == nullptr) enrol(budget, false);
}

void Tile::give_back() {
  const std::scoped_lock lock(borrowing_);
  if (--borrowers_ == 0 && affinity_.device == origin_.device) starpu_data_unregister(std::exchange(handle_, nullptr));
}

void Tile::allocate(Budget& budget) {
  if (defined_) return;
  own_memory_ = Pool::of(devices::host).allocate(std::max(bytes(), element_), {&budget, promised_}, Pool::Use::at_once);
  if (own_memory_.data == nullptr) lost_tile().raise();
  origin_ = {own_memory_.data, std::max<Index>(shape_.rows, 1)};
  defined_ = true;
}

bool Tile::allocate_on(int device, std::size_t room) {
  own_memory_ = Pool::of(device).allocate_resident(std::max(bytes(), element_), room);
  if (own_memory_.data == nullptr) return false;
  origin_ = {own_memory_.data, std::max<Index>(shape_.rows, 1), device};
  affinity_.device = device;
  return defined_ = true;
}

Block<std::byte> Tile::at_hand() {
  if (has_origin()) return {static_cast<std::byte*>(origin_.data), shape_.rows, shape_.cols, origin_.ld};
  if (is_lost(handle_)) lost_tile().raise();
  const Replica& replica = on_host(handle_);
  return {static_cast<std::byte*>(replica.data), shape_.rows, shape_.cols, replica.ld};
}

Block<std::byte> Tile::acquire() {
  if (own_memory_.data != nullptr || is_forked()) return at_hand();
  starpu_data_acquire_on_node(handle_, STARPU_MAIN_RAM, STARPU_RW);
  affinity_.device = devices::host;
  if (is_lost(handle_)) {
    release();
    lost_tile().raise();
  }
  return at_hand();
}

void Tile::release() {
  if (own_memory_.data == nullptr && !is_forked()) starpu_data_release_on_node(handle_, STARPU_MAIN_RAM);
}

}  // namespace tegula::detail
