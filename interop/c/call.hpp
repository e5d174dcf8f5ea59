// What every function of the C interface does around its work: it finds the context and the type, and turns an
// exception into a status and a message.
#pragma once

#include <exception>
#include <memory>

#include "interop/c/arrays.hpp"

namespace tegula::c {

/// Where a context's progress goes. A C++ context's callback is fixed when it is made, so that one forwards to this.
struct Observer {
  tegula_progress_callback callback = nullptr;
  void* user = nullptr;
  double interval = 0;

  void report(const Progress& progress) const;
};

}  // namespace tegula::c

struct tegula_context {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<tegula::c::Observer> observer;
  tegula::Context context;
};

namespace tegula::c {

/// These set the calling thread's message.
tegula_status succeeded();
tegula_status failed(const std::exception& error);

template <class Action>
tegula_status guarded(const Action& action) {
  try {
    action();
    return succeeded();
  } catch (const std::exception& error) {
    return failed(error);
  }
}

/// Starts the clock of the calling thread's call. Throws on this rank alone if there is no context, or a progress
/// callback is running.
const Context& begin_call(const tegula_context* handle);

/// Calls a lambda that is a template over the type of A.
template <class Routine>
tegula_status call(const tegula_context* handle, const tegula_array* a, const Routine& routine) {
  return guarded([&] {
    const Context& context = begin_call(handle);
    switch (type_of_first(context, a)) {
      case Type::f32: return routine.template operator()<float>(context);
      case Type::f64: return routine.template operator()<double>(context);
      case Type::c64: return routine.template operator()<std::complex<float>>(context);
      case Type::c128: return routine.template operator()<std::complex<double>>(context);
    }
  });
}

/// Runs a local conversion of arguments. If that refuses them, every rank's call is refused.
template <class Convert, class... Arguments>
auto or_refuse(const Context& context, const Convert& convert, const Arguments&... arguments) {
  try {
    return convert(arguments...);
  } catch (const InvalidArgument& error) {
    detail::refuse(context, error.what());
  }
}

}  // namespace tegula::c
