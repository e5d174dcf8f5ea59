// Finds the program's ScaLAPACK, which need not be among the global symbols.
#pragma once

#include "interop/scalapack/request.h"

/// Looks where the code at `caller` would, and ends the program if there is no BLACS. Nothing is cached, since a
/// program may load several ScaLAPACKs, and unload them.
struct Scalapack find_scalapack(const char* routine, const void* caller);
