// From an exported symbol to its handler. The build writes the symbols, from the table in `CMakeLists.txt`.
#pragma once

#include <dlfcn.h>

#include <array>

#include "interop/scalapack/elimination.hpp"
#include "interop/scalapack/qr.hpp"
#include "interop/scalapack/spectra.hpp"

namespace tegula::scalapack {

/// Fortran passes the lengths of strings after the other arguments. No routine has more than three, each of one letter.
template <class... Pointers>
void enter(std::string_view routine, void (*handler)(Invocation&), Pointers... arguments) {
  const auto pass_on = [=] {
    using Routine = void(Pointers..., std::size_t, std::size_t, std::size_t);
    auto* const original = reinterpret_cast<Routine*>(dlsym(RTLD_NEXT, (std::string(routine) + '_').c_str()));
    if (original != nullptr) original(arguments..., 1, 1, 1);
    return original != nullptr;
  };
  const std::array all{arguments...};
  Invocation call(routine, all, pass_on);
  handler(call);
}

}  // namespace tegula::scalapack
