// The table of calls that TEGULA_VERBOSE prints at exit.
#pragma once

#include "interop/scalapack/front/routine.h"

/// On a clock that never goes back.
double seconds_now(void);

void count_call(struct Tally* tally, double seconds);
