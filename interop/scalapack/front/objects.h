// The dynamic linker's objects: the program and its shared libraries.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include "interop/scalapack/request.h"

/// Null if the address is in none, as with code that was compiled at run time.
static inline struct link_map* object_at(const void* address) {
  Dl_info info;
  void* object = NULL;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? object : NULL;
}

static inline Address function_in(void* scope, const char* symbol) {
  return __extension__(Address) dlsym(scope, symbol);
}
