// What the front, which programs link or preload, hands to the module that does the work. The header is C and C++.
#pragma once

#include <stdbool.h>
#include <stddef.h>

/// Of a function of any type.
typedef void (*Address)(void);

typedef void BlacsGridinfo(const int* handle, int* rows, int* cols, int* row, int* col);
typedef void BlacsGet(const int* handle, const int* what, int* value);
typedef void Pxerbla(const int* handle, const char* routine, const int* position, size_t length);

/// The program's own ScaLAPACK, by its Fortran interface.
struct Scalapack {
  BlacsGridinfo* blacs_gridinfo;
  BlacsGet* blacs_get;
  Pxerbla* pxerbla;
  Address routine;  ///< The one that the drop-in replaces in this call. Null if ScaLAPACK is linked statically.
  bool has_64_bit_integers;
};

/// Calls a routine of ScaLAPACK's with as many of these arguments as it takes.
typedef void Caller(Address routine, void* const* arguments);

struct Request {
  const char* routine;
  void* const* arguments;
  struct Scalapack scalapack;
  Caller* call;
  bool verbose;
};

/// The module exports one for each routine, as `tegula_pdgesv`. It returns false if the call is to be passed on.
typedef bool Server(const struct Request* request);
