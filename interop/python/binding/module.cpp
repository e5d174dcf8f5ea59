#include "interop/python/binding/binding.hpp"

NB_MODULE(_core, m) {  // NOLINT
  using namespace tegula::python;
  nb::set_leak_warnings(false);  // The default context lasts until the process ends.
  bind_errors();
  bind_exit();
  bind_options(m);
  bind_context(m);
  bind_views(m);
  bind_routines(m);
  bind_factorizations(m);
}
