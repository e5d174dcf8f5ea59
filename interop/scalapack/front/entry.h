// From an exported symbol to the module. The build writes the symbols, from the table in `CMakeLists.txt`.
#pragma once

#include "interop/scalapack/request.h"

/// Serves a call and returns null, or returns ScaLAPACK's own routine for the call to be passed on to. Ends the program
/// if it can do neither. `caller` is the return address.
Address enter(const char* routine, void* const* arguments, const void* caller);
