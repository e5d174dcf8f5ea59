// host direct|indirect LIBRARY...: loads the libraries privately, as Python does, and runs the last. An indirect call
// returns to this program, which has no ScaLAPACK, as a tail call in the library would.
#include <dlfcn.h>
#include <string.h>

#include "plugin.h"

int main(int argc, char** argv) {
  void* library = NULL;
  for (int k = 2; k < argc; ++k) {
    library = dlopen(argv[k], RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) fprintf(stderr, "%s\n", dlerror());
    EXPECT(library != NULL);
  }
  void (*const plugin)(Caller*) = __extension__(void (*)(Caller*)) dlsym(library, "run");
  plugin(strcmp(argv[1], "indirect") == 0 ? call_from_here : NULL);
}
