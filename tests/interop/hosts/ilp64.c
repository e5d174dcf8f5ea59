// Stands in for a ScaLAPACK with 64-bit integers and for its user.
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#include "plugin.h"

static void* received[12];

void blacs_gridinfo_(const int64_t* handle, int64_t* rows, int64_t* cols, int64_t* row, int64_t* col) {
  *rows = *cols = *handle == 0 ? 1 : -1;
  *row = *col = *handle == 0 ? 0 : -1;
}

void blacs_get_(void) { abort(); }
void pxerbla_(void) { abort(); }

void pdposv_(void* uplo, void* n, void* nrhs, void* a, void* ia, void* ja, void* desca, void* b, void* ib, void* jb,
             void* descb, int64_t* info, size_t uplo_length) {
  memcpy(received, (void* [12]){uplo, n, nrhs, a, ia, ja, desca, b, ib, jb, descb, info}, sizeof received);
  EXPECT(uplo_length == 1);
  *info = 0;
}

void run(Caller* call) {
  (void)call;
  void* const routine = dlsym(RTLD_DEFAULT, "pdposv_");
  Dl_info place;
  EXPECT(dladdr(routine, &place) != 0 && strstr(place.dli_fname, "libtegula_scalapack") != NULL);

  int64_t n = 1, nrhs = 1, ia = 1, ja = 1, ib = 1, jb = 1, info = -99;
  int64_t a_desc[] = {1, 0, 1, 1, 8, 8, 0, 0, 1}, b_desc[] = {1, 0, 1, 1, 8, 8, 0, 0, 1};
  double a = 4, b = 8;
  void* arguments[12] = {"L", &n, &nrhs, &a, &ia, &ja, a_desc, &b, &ib, &jb, b_desc, &info};
  call_from_here(__extension__(Routine*) routine, arguments);
  EXPECT(memcmp(received, arguments, sizeof received) == 0);
  EXPECT(info == 0 && a == 4 && b == 8);
}
