// The devices of a build without CUDA.
#include "runtime/devices.hpp"

namespace tegula::detail::devices {

int count() { return 0; }
std::string version() { return {}; }
int holding(const void* /*pointer*/) { return host; }
void synchronize(int /*device*/, Stream /*stream*/) {}
std::size_t free_memory(int /*device*/) { return 0; }
void* allocate(int /*device*/, std::size_t /*bytes*/) { return nullptr; }
void release(int /*device*/, void* /*pointer*/) {}
bool pin(const void* /*pointer*/, std::size_t /*bytes*/) { return false; }
void unpin(const void* /*pointer*/) {}
int current() { return 0; }
void select(int /*device*/) {}

}  // namespace tegula::detail::devices
