// The devices of a build without CUDA.
#include "runtime/device/devices.hpp"

namespace tegula::detail::devices {

int count() { return 0; }
std::string obstacle() { return "this build has no CUDA"; }
std::string version() { return {}; }
Place locate(const void* /*pointer*/) { return {}; }
void synchronize(int /*device*/, Stream /*stream*/) {}
Memory memory(int /*device*/) { return {}; }
void* allocate(int /*device*/, std::size_t /*bytes*/) { return nullptr; }
void release(int /*device*/, void* /*pointer*/) {}
bool pin(const void* /*pointer*/, std::size_t /*bytes*/) { return false; }
void unpin(const void* /*pointer*/) {}
int current() { return 0; }
void select(int /*device*/) {}

}  // namespace tegula::detail::devices
