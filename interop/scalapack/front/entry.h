// From an exported symbol to the module, or to ScaLAPACK. The build writes the symbols.
#pragma once

#include "interop/scalapack/front/routine.h"

/// Serves a call or passes it on. Ends the program if it can do neither. `caller` is the return address.
void enter(struct Routine* routine, void* const* arguments, const void* caller);
