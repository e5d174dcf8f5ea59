#include "interop/scalapack/front/entry.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "interop/scalapack/front/fail.h"
#include "interop/scalapack/front/lookup.h"
#include "interop/scalapack/front/module.h"

static bool is_verbose(void) {
  const char* const value = getenv("TEGULA_VERBOSE");
  return value != NULL && *value != 0 && strcmp(value, "0") != 0;
}

/// The context -1 has -1 rows. A BLACS with 32-bit integers writes only half of that answer.
static bool has_64_bit_integers(const struct Scalapack* scalapack) {
  typedef void Wide(const int64_t* handle, int64_t* rows, int64_t* cols, int64_t* row, int64_t* col);
  const int64_t no_context = -1;
  int64_t rows = 0, cols = 0, row = 0, col = 0;
  ((Wide*)(Address)scalapack->blacs_gridinfo)(&no_context, &rows, &cols, &row, &col);
  return rows == -1;
}

Address enter(const char* routine, void* const* arguments, const void* caller) {
  const struct Request request = {routine, arguments, find_scalapack(routine, caller), is_verbose()};
  const Address original = request.scalapack.routine;
  if (!has_64_bit_integers(&request.scalapack)) return find_server(routine)(&request) ? NULL : original;

  if (original == NULL)
    fail(routine, "the program has 64-bit integers, and no shared ScaLAPACK to pass the call on to");
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (request.verbose && !atomic_flag_test_and_set(&reported))
    fputs("tegula: the program has 64-bit integers, so its calls are passed on to its ScaLAPACK\n", stderr);
  return original;
}
