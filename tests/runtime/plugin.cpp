// A plug-in whose static constructor and destructor give the workers tasks. They run under the loader's lock.
#include <cstdlib>

#include <tegula/tegula.hpp>

namespace {

double norm_of_identity() noexcept {
  return norm(tegula::identity<double>(tegula::Context({.gpus = 0}), 900, 900), tegula::Norm::one);
}

[[gnu::destructor]] void unload() {
  if (norm_of_identity() != 1) std::abort();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const double norm_at_load = norm_of_identity();
