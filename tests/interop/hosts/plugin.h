// What the test programs and the libraries that they load have in common.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), exit(1)))

/// A routine of ScaLAPACK's. It ignores the arguments beyond its own.
typedef void Routine(void*, void*, void*, void*, void*, void*, void*, void*, void*, void*, void*, void*);
typedef void Caller(Routine* routine, void* arguments[12]);

static inline void call_from_here(Routine* routine, void* a[12]) {
  routine(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
}

/// Calls ScaLAPACK through `call`, or directly if that is null. Ends the program at a wrong result.
void run(Caller* call);
