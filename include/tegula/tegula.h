// The C interface: solve, QR, eigh and the SVD on the caller's arrays. It needs C99.
//
// Calls are collective, return the same status on every rank, and leave the context usable. Indices count from zero.
#pragma once

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
#include <stdint.h>

#include <tegula/api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tegula_status {
  TEGULA_OK = 0,
  TEGULA_INVALID_ARGUMENT = 1,  ///< A wrong shape or type, a NaN or an infinity. No array has been changed.
  TEGULA_SINGULAR = 2,
  TEGULA_NOT_POSITIVE_DEFINITE = 3,
  TEGULA_NUMERICAL_ERROR = 4,  ///< A result overflows, or an iteration does not converge.
  TEGULA_RESOURCE_ERROR = 5,   ///< Memory, a device or another resource is missing.
} tegula_status;

/// Why the calling thread's last call failed; empty if it did not. The text lasts until its next call.
TEGULA_API const char* tegula_message(void);

typedef struct tegula_context tegula_context;

/// For `cpus` and `gpus`: Tegula chooses.
#define TEGULA_ANY (-1)

/// A context of this process alone. For several ranks, see <tegula/tegula_mpi.h>. On failure it is set to null.
TEGULA_API tegula_status tegula_create(tegula_context** context, int cpus, int gpus);

/// The same over all ranks of a communicator, which is given by its Fortran handle.
TEGULA_API tegula_status tegula_create_on_fortran_comm(tegula_context** context, int comm, int cpus, int gpus);

/// Local. Takes null too.
TEGULA_API void tegula_destroy(tegula_context* context);

typedef enum tegula_type { TEGULA_F32 = 1, TEGULA_F64 = 2, TEGULA_C64 = 3, TEGULA_C128 = 4 } tegula_type;

/// The flags of an array.
enum {
  TEGULA_ROW_MAJOR = 1,          ///< Rows, and not columns, are contiguous.
  TEGULA_OVERWRITE = 2,          ///< An input that may be worked in, and is unspecified afterwards.
  TEGULA_COLUMN_MAJOR_GRID = 4,  ///< The ranks go through the grid column by column.
  TEGULA_UPPER = 8,              ///< A Hermitian A, and its B, are in the upper triangle and not the lower.
};

/// A matrix in the memory of the host or of a GPU. Start from one of the two functions below.
typedef struct tegula_array {
  void* data;
  int64_t rows, cols;  ///< Of the whole matrix.
  int64_t ld;          ///< Of the array on this rank.
  int64_t block_rows, block_cols;
  int type;
  int flags;
  int grid_rows, grid_cols;  ///< Zero unless it is block-cyclic.
  int source_row, source_col;
  int64_t reserved[4];  ///< Zeros, which leave room for later members.
} tegula_array;

/// A plain array. Of several ranks the first is read, and a result goes to each whose pointer is not null.
TEGULA_API tegula_array tegula_local(tegula_type type, void* data, int64_t rows, int64_t cols, int64_t ld);

/// This rank's local array of a block-cyclic matrix, as in ScaLAPACK.
TEGULA_API tegula_array tegula_block_cyclic(tegula_type type, void* data, int64_t rows, int64_t cols, int64_t ld,
                                            int64_t block_rows, int64_t block_cols, int grid_rows, int grid_cols);

// All matrices of a call have one type, and may differ in their layouts. Values are one column of the real type of the
// same precision. An optional argument is null on all ranks or on none.

/// The X of least norm that minimises |A X - B|; X may be B. A square A that is singular to working precision is
/// `TEGULA_SINGULAR`. `rank` and `rcond`, the estimated reciprocal condition number, are optional.
TEGULA_API tegula_status tegula_solve(tegula_context* context, const tegula_array* a, const tegula_array* b,
                                      const tegula_array* x, int64_t* rank, double* rcond);

/// A = Q R. Both are optional. Q has up to m columns, and R from min(m, n) to m rows. They must not overlap.
TEGULA_API tegula_status tegula_qr(tegula_context* context, const tegula_array* a, const tegula_array* q,
                                   const tegula_array* r);

/// A x = lambda x, or with the optional B, A x = lambda B x. Gives as many of the ascending values, from place `first`
/// on, as `values` has rows. `vectors` is optional, and has a column for each.
TEGULA_API tegula_status tegula_eigh(tegula_context* context, const tegula_array* a, const tegula_array* b,
                                     int64_t first, const tegula_array* values, const tegula_array* vectors);

/// A = U diag(values) V^H. Gives as many of the largest values as `values` has rows. U and V^H are optional, and have a
/// vector for each value; with all the values they may be square instead.
TEGULA_API tegula_status tegula_svd(tegula_context* context, const tegula_array* a, const tegula_array* values,
                                    const tegula_array* u, const tegula_array* vh);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)
