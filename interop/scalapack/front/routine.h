// What the front knows of a routine. The build writes one for each, from the table in `CMakeLists.txt`.
#pragma once

#include "interop/scalapack/request.h"

enum Choice { by_rule, always, never };

struct Tally {
  long calls;
  double seconds;
};

struct Routine {
  const char* name;
  /// A letter for each argument: m, n and k for the sizes that its work grows with, o for the order of a square matrix,
  /// t for the type of a standard form, s for a side, v for the letter that asks for vectors, w for the length of a
  /// workspace, and x for any other. A stands for the four of a matrix, B for those of right-hand sides, and Z for
  /// those of the vectors.
  const char* signature;
  const struct Rule* rule;
  Caller* call;
  struct {
    enum Choice choice;
    struct Tally taken, passed_on;
  } state;
};

/// Ends with null.
extern struct Routine* const routines[];
