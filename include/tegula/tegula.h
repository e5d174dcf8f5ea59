// The C interface: solves, factorizations, products, eigh and the SVD on the caller's arrays. It needs C99.
//
// Calls that are not marked local are collective, return the same status on every rank, and leave the context usable.
// Indices count from zero. Enumerators are passed as `int`, so that an unknown one can be refused.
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
  TEGULA_CANCELLED = 6,        ///< See `tegula_cancel`.
} tegula_status;

/// Why the calling thread's last call failed; empty if it did not. The text lasts until its next call.
TEGULA_API const char* tegula_message(void);

typedef struct tegula_context tegula_context;

/// For `cpus`, `gpus` and some options: Tegula chooses.
#define TEGULA_ANY (-1)

/// A context of this process alone. For several ranks, see <tegula/tegula_mpi.h>. On failure it is set to null.
TEGULA_API tegula_status tegula_create(tegula_context** context, int cpus, int gpus);

/// The same over all ranks of a communicator, which is given by its Fortran handle.
TEGULA_API tegula_status tegula_create_on_fortran_comm(tegula_context** context, int comm, int cpus, int gpus);

/// Local. Takes null too.
TEGULA_API void tegula_destroy(tegula_context* context);

/// How far a call has come on this rank. The texts last until the callback returns.
typedef struct tegula_progress {
  const char* routine;  ///< The C++ routine that is running. A call may run several, one after another.
  const char* stage;    ///< Empty for a routine of one stage.
  double seconds;       ///< Since the call began.
  double fraction;      ///< An estimate of how much of the routine is done, below 1. Negative if there is none.
} tegula_progress;

/// Runs on the thread that made the call. It may use `tegula_cancel`, but make no other call on a context.
typedef void (*tegula_progress_callback)(const tegula_progress* progress, void* user);

/// Later calls report to `callback`, at most once in `seconds`. A null callback ends the reports. Local, and not to be
/// used while a call is running on the context.
TEGULA_API tegula_status tegula_set_progress(tegula_context* context, tegula_progress_callback callback, void* user,
                                             double seconds);

/// Makes the calls that are running, or else the next one, return `TEGULA_CANCELLED` on every rank. What they were to
/// write or overwrite is then unspecified. Local, and safe on any thread and in a signal handler. Takes null too.
TEGULA_API void tegula_cancel(tegula_context* context);

typedef enum tegula_type { TEGULA_F32 = 1, TEGULA_F64 = 2, TEGULA_C64 = 3, TEGULA_C128 = 4 } tegula_type;

/// The flags of an array.
enum {
  TEGULA_ROW_MAJOR = 1,          ///< Rows, and not columns, are contiguous.
  TEGULA_OVERWRITE = 2,          ///< An input that may be worked in, and is unspecified afterwards.
  TEGULA_COLUMN_MAJOR_GRID = 4,  ///< The ranks go through the grid column by column.
  TEGULA_UPPER = 8,              ///< A Hermitian A, and its B, are in the upper triangle and not the lower.
  TEGULA_SYMMETRIC = 16,         ///< For LDL: a complex A is symmetric, and not Hermitian.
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

/// The C++ headers describe these. A routine takes those that are marked for it, and one of its own name as automatic.
typedef enum tegula_method {
  TEGULA_METHOD_AUTOMATIC = 0,
  TEGULA_METHOD_LU = 1,           ///< Solve.
  TEGULA_METHOD_CHOLESKY = 2,     ///< Solve.
  TEGULA_METHOD_QR = 3,           ///< Solve.
  TEGULA_METHOD_MIXED = 4,        ///< Solve.
  TEGULA_METHOD_SVD = 5,          ///< Solve.
  TEGULA_METHOD_PIVOTED = 6,      ///< Solve, and a QR that is kept as a factorization.
  TEGULA_METHOD_HOUSEHOLDER = 7,  ///< QR.
  TEGULA_METHOD_TSQR = 8,         ///< QR.
  TEGULA_METHOD_GIVENS = 9,       ///< QR.
  TEGULA_METHOD_TWO_STAGE = 10,   ///< Eigh and the SVD.
  TEGULA_METHOD_JACOBI = 11,      ///< Eigh and the SVD.
  TEGULA_METHOD_KRYLOV = 12,      ///< Eigh and the SVD.
  TEGULA_METHOD_LDL = 13,         ///< Solve.
} tegula_method;

/// Start from `tegula_default_options`. All ranks give the same. A routine ignores the members that are not for it.
typedef struct tegula_options {
  int version;                   ///< Set by `tegula_default_options`.
  int method;                    ///< A `tegula_method`.
  int64_t tile_rows, tile_cols;  ///< Zeros take them from the distribution of A, or leave them to Tegula.
  int grid_rows, grid_cols;      ///< Likewise.
  /// Solve: singular values up to this times the largest, after equilibration, count as zero. With `TEGULA_ANY`, the
  /// default, only those do that are lost in rounding errors.
  double rank_tolerance;
  /// Eigh: leaves out the directions in which B, scaled to a unit diagonal, is under this. Values beyond the pairs that
  /// remain are NaN, and their vectors are not written. With `TEGULA_ANY`, the default, B must be positive definite.
  double b_tolerance;
  int refine;           ///< Solve: refines X until every unknown has settled. On by default.
  int tf32;             ///< Solve, Cholesky, LU and QR: lets GPUs round the updates of f32 and c64 to TF32.
  int allow_singular;   ///< LU: goes on past a zero pivot. There is then a determinant, but no solve.
  int check_hermitian;  ///< Eigh: reads both triangles, and refuses a matrix that is clearly not Hermitian.

  // The rest describe the job of a plan.
  int ranks;  ///< By default those of the grid, or one.
  int rank;   ///< Walks only this rank's part, which is far quicker but allows no forecast. By default all are walked.
  int cpus, gpus;        ///< Of each rank. By default those of the machine, or one core.
  int vectors;           ///< Also the thin Q, the eigenvectors, or the thin U and V^H.
  int right_hand_sides;  ///< By default one.

  int64_t reserved[16];  ///< Zeros, which leave room for later members.
} tegula_options;

TEGULA_API tegula_options tegula_default_options(void);

/// What a call did. It is the same on every rank, and written only on success.
typedef struct tegula_result {
  char method[32];  ///< The one that gave the answer, as text.
  double seconds;   ///< Of the solve or decomposition, on the slowest rank.
  int64_t tile_rows, tile_cols;
  int grid_rows, grid_cols;
  int64_t memory;      ///< The most bytes that the context took on the host of any one rank.
  int64_t bytes_sent;  ///< Summed over the ranks.

  // Only `tegula_solve_with` finds the rest. Other calls set the integers to -1, and the reals to NaN.
  int64_t rank;           ///< Eigh gives it too, as the number of pairs that the problem has.
  int64_t refinements;    ///< The steps of refinement that X took.
  double rcond;           ///< An estimate of the least singular value over the largest, after equilibration.
  double error_bound;     ///< On the relative error of each column of X, in the max-norm. It may be infinite.
  double backward_error;  ///< The least relative change in each entry of A and B that makes X exact.

  int64_t reserved[8];
} tegula_result;

// All matrices of a call have one type, and may differ in their layouts. Values are one column of the real type of the
// same precision. An optional array is null on all ranks or on none.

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

// The same four with options, and a result. Here and below, both are optional.

TEGULA_API tegula_status tegula_solve_with(tegula_context* context, const tegula_array* a, const tegula_array* b,
                                           const tegula_array* x, const tegula_options* options, tegula_result* result);
TEGULA_API tegula_status tegula_qr_with(tegula_context* context, const tegula_array* a, const tegula_array* q,
                                        const tegula_array* r, const tegula_options* options, tegula_result* result);
TEGULA_API tegula_status tegula_eigh_with(tegula_context* context, const tegula_array* a, const tegula_array* b,
                                          int64_t first, const tegula_array* values, const tegula_array* vectors,
                                          const tegula_options* options, tegula_result* result);
TEGULA_API tegula_status tegula_svd_with(tegula_context* context, const tegula_array* a, const tegula_array* values,
                                         const tegula_array* u, const tegula_array* vh, const tegula_options* options,
                                         tegula_result* result);

/// How an operand is read. The adjoint is the conjugate transpose.
typedef enum tegula_op { TEGULA_OP_NONE = 0, TEGULA_OP_TRANSPOSE = 1, TEGULA_OP_ADJOINT = 2 } tegula_op;

/// A number for any of the four types. With a real type, its imaginary part is zero.
typedef struct tegula_scalar {
  double re, im;
} tegula_scalar;

/// C = alpha op(A) op(B) + beta C. C is not read if beta is zero, and may overlap A or B.
TEGULA_API tegula_status tegula_multiply(tegula_context* context, int op_a, int op_b, tegula_scalar alpha,
                                         const tegula_array* a, const tegula_array* b, tegula_scalar beta,
                                         const tegula_array* c);

/// All can be planned. Cholesky, LU, QR and LDL can be kept as a factorization.
typedef enum tegula_routine {
  TEGULA_ROUTINE_CHOLESKY = 1,
  TEGULA_ROUTINE_LU = 2,
  TEGULA_ROUTINE_QR = 3,
  TEGULA_ROUTINE_SOLVE = 4,
  TEGULA_ROUTINE_EIGH = 5,
  TEGULA_ROUTINE_SVD = 6,
  TEGULA_ROUTINE_LDL = 7,
} tegula_routine;

typedef struct tegula_factorization tegula_factorization;

/// The Cholesky, LU, QR or LDL factorization of A. On failure it is set to null. It owns its factors, unless A has the
/// flag `TEGULA_OVERWRITE`: that array must then stay alive and unchanged for as long as the factorization is used.
TEGULA_API tegula_status tegula_factorize(tegula_context* context, int routine, const tegula_array* a,
                                          tegula_factorization** factorization, const tegula_options* options,
                                          tegula_result* result);

/// The X with op(A) X = B; X may be B. A QR takes only `TEGULA_OP_NONE`, and gives the X of least norm that minimises
/// |A X - B|. An A without full rank is `TEGULA_SINGULAR`, except to a pivoted QR.
TEGULA_API tegula_status tegula_solve_factored(tegula_context* context, const tegula_factorization* factorization,
                                               int op, const tegula_array* b, const tegula_array* x);

/// The estimated reciprocal condition number, from a Cholesky, an LDL or a square LU.
TEGULA_API tegula_status tegula_rcond(tegula_context* context, const tegula_factorization* factorization,
                                      double* rcond);

/// The determinant is `sign` times exp(`log_modulus`), from the same three. `sign` is optional. Local.
TEGULA_API tegula_status tegula_log_determinant(const tegula_factorization* factorization, double* log_modulus,
                                                tegula_scalar* sign);

/// The counts of positive, negative and zero eigenvalues, from the LDL of a Hermitian matrix. Local.
TEGULA_API tegula_status tegula_inertia(const tegula_factorization* factorization, int64_t inertia[3]);

/// Local, and safe after the context has been destroyed. Takes null too.
TEGULA_API void tegula_free_factorization(tegula_factorization* factorization);

/// What a call would take.
typedef struct tegula_cost {
  char method[32];
  double seconds;  ///< The forecast for the machine; NaN without one.
  int64_t tile_rows, tile_cols;
  int grid_rows, grid_cols;
  int64_t memory;        ///< The most bytes of tiles on any one rank, the input's included.
  int64_t total_memory;  ///< This and the rest are summed over the ranks.
  int64_t bytes_sent;
  int64_t messages;
  double flops;
  int64_t reserved[8];
} tegula_cost;

/// Walks the graph of a routine's default method on an input that may be overwritten, and computes nothing. `machine`
/// is optional: "cluster", "gpu-node", or "here", which takes a few seconds to measure this node. Local; it needs no
/// context and no MPI.
TEGULA_API tegula_status tegula_plan(int routine, int type, int64_t rows, int64_t cols, const char* machine,
                                     const tegula_options* options, tegula_cost* cost);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)
