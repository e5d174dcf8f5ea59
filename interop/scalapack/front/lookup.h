// Finds the program's ScaLAPACK, which need not be among the global symbols.
#pragma once

#include "interop/scalapack/request.h"

/// Looks where the code at `caller` would, and ends the program if there is no BLACS. `routine` must be a constant.
struct Scalapack find_scalapack(const char* routine, const void* caller);
