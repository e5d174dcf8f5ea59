#include "interop/scalapack/front/entry.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "interop/scalapack/front/choice.h"
#include "interop/scalapack/front/fail.h"
#include "interop/scalapack/front/lookup.h"
#include "interop/scalapack/front/module.h"
#include "interop/scalapack/front/rule.h"
#include "interop/scalapack/front/tally.h"

static bool verbose;

/// Whether this thread is within a call that was passed on. Tegula may still take a large part of it, such as the
/// factorization of a driver.
static _Thread_local bool within_scalapack;

static void read_environment(void) {
  const char* const value = getenv("TEGULA_VERBOSE");
  verbose = value != NULL && *value != 0 && strcmp(value, "0") != 0;
  choose_routines();
}

static void pass_on(const struct Request* request) {
  if (request->scalapack.routine == NULL)
    fail(request->routine, "the call is for the program's own ScaLAPACK, which is not a shared library");
  const bool before = within_scalapack;
  within_scalapack = true;
  request->call(request->scalapack.routine, request->arguments);
  within_scalapack = before;
}

static void report_64_bit_integers(void) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (verbose && !atomic_flag_test_and_set(&reported))
    fputs("tegula: the program has 64-bit integers, so its calls are passed on to its ScaLAPACK\n", stderr);
}

void enter(struct Routine* routine, void* const* arguments, const void* caller) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  const struct Request request = {routine->name, arguments, find_scalapack(routine->name, caller), routine->call,
                                  verbose};
  if (request.scalapack.has_64_bit_integers) {
    if (request.scalapack.routine == NULL)
      fail(routine->name, "the program has 64-bit integers, and no shared ScaLAPACK to pass the call on to");
    report_64_bit_integers();
    pass_on(&request);
    return;
  }

  int rows = -1, cols = -1, row = -1, col = -1;
  request.scalapack.blacs_gridinfo(grid_of(routine, arguments), &rows, &cols, &row, &col);
  const bool is_counted = verbose && row == 0 && col == 0;
  const double start = is_counted ? seconds_now() : 0;
  const enum Choice choice = request.scalapack.routine == NULL ? always : routine->state.choice;
  const bool is_wanted =
      choice == always || (choice == by_rule && row >= 0 && is_for_tegula(routine, arguments, rows, cols));
  const bool is_taken = is_wanted && find_server(routine->name)(&request);
  if (!is_taken) pass_on(&request);
  if (is_counted && (is_taken || !within_scalapack) && !is_query(routine, arguments))
    count_call(is_taken ? &routine->state.taken : &routine->state.passed_on, seconds_now() - start);
}
