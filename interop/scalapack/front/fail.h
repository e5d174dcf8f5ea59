#pragma once

#include <stdio.h>
#include <stdlib.h>

/// Ends the program as the dynamic linker does when a library or a symbol is missing.
_Noreturn static inline void fail(const char* subject, const char* problem) {
  fprintf(stderr, "tegula: %s: %s\n", subject, problem);
  exit(127);
}
