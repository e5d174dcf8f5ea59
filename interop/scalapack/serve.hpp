// From a symbol of the module to its handler. The build writes the symbols, from the table in `CMakeLists.txt`.
#pragma once

#include "interop/scalapack/elimination.hpp"
#include "interop/scalapack/products.hpp"
#include "interop/scalapack/qr.hpp"
#include "interop/scalapack/spectra.hpp"

namespace tegula::scalapack {

/// False if the call is to be passed on to ScaLAPACK.
inline bool serve(const Request& request, void (*handler)(Invocation&)) {
  Invocation call(request);
  handler(call);
  return !call.is_passed_on();
}

}  // namespace tegula::scalapack
