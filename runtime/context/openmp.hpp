// What a host's OpenMP runtime has done with the process's processors.
#pragma once

#include "runtime/context/machine.hpp"

namespace tegula::detail {

/// The processors of all OpenMP places, where the environment binds threads to them. The runtime has then narrowed the
/// main thread's affinity to the first place, and only it still knows the rest.
machine::Processors openmp_places();

}  // namespace tegula::detail
