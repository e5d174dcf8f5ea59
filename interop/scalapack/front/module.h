// The module that does the work. It is in the folder `tegula` beside this library.
#pragma once

#include "interop/scalapack/request.h"

/// The first call loads the module, or ends the program. It is never unloaded, since MPI keeps a callback into it.
Server* find_server(const char* routine);
