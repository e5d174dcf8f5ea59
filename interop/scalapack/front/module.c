#include "interop/scalapack/front/module.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "interop/scalapack/front/fail.h"
#include "interop/scalapack/front/objects.h"

static void* module;

/// Writes the real path of this library's folder. Its name may be a symbolic link, or be relative to a folder that the
/// program has since left.
static void find_folder(char folder[PATH_MAX]) {
  struct link_map* const self = object_at(&module);
  char file[2 * PATH_MAX];
  dlinfo(self, RTLD_DI_ORIGIN, file);
  strcat(strcat(file, "/"), basename(self->l_name));
  if (realpath(file, folder) == NULL) fail(file, "the ScaLAPACK drop-in is no longer there");
  *strrchr(folder, '/') = 0;
}

// By its path, because a sanitizer or a profiler that wraps dlopen hides this library's RUNPATH.
static void load(void) {
  char path[PATH_MAX + sizeof "/" TEGULA_MODULE];
  find_folder(path);
  module = dlopen(strcat(path, "/" TEGULA_MODULE), RTLD_NOW | RTLD_LOCAL);
  if (module == NULL) fail("the ScaLAPACK drop-in cannot load its module", dlerror());
}

Server* find_server(const char* routine) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  char symbol[32];
  snprintf(symbol, sizeof symbol, "tegula_%s", routine);
  return (Server*)function_in(module, symbol);
}
