#include "interop/scalapack/front/rule.h"

#include <ctype.h>

/// Where Tegula overtakes ScaLAPACK on two ranks with blocks of 32, as `tegula-bench-drop-in` shows it. Any call with
/// as much work for each process is taken.
struct Rule {
  double order;  ///< Of square real matrices, on one row of processes.
  double complex_order;
  int least_size;        ///< A call that has a smaller one is mostly copying.
  double for_rows;       ///< The factor on both orders where the grid has several rows.
  bool needs_alignment;  ///< Whether ScaLAPACK does.
};

const struct Rule qr_rule = {1500, 800, 128, 2, false};
const struct Rule least_squares_rule = {2500, 1500, 1500, 2, true};
const struct Rule form_q_rule = {3500, 2200, 1024, 2, false};
const struct Rule lu_rule = {3000, 2400, 2048, 2, true};
const struct Rule cholesky_rule = {3300, 2600, 1, 1, true};
const struct Rule solve_rule = {600, 512, 512, 2, true};
const struct Rule driver_rule = {1024, 1024, 1024, 2, true};
const struct Rule lu_inverse_rule = {1300, 800, 1, 2, true};
const struct Rule cholesky_inverse_rule = {6000, 3500, 1, 1, true};
const struct Rule triangle_inverse_rule = {4000, 2200, 1, 1, true};
const struct Rule standard_form_rule = {1500, 1200, 1, 2, true};
const struct Rule fast_standard_form_rule = {3000, 1600, 1, 2, true};
const struct Rule eigen_rule = {64, 64, 1, 1, true};
const struct Rule svd_rule = {64, 64, 32, 1, true};
const struct Rule product_rule = {400, 384, 384, 1, false};
const struct Rule hermitian_product_rule = {1000, 512, 512, 1, false};
const struct Rule update_rule = {2400, 2600, 1024, 1.5, false};
const struct Rule triangular_solve_rule = {400, 300, 256, 4, false};
const struct Rule triangular_product_rule = {4000, 3000, 1024, 1, false};

enum { grid_entry = 1, row_block_entry = 4, col_block_entry, row_source_entry, col_source_entry };

static char capital(const void* letter) { return (char)toupper(*(const unsigned char*)letter); }

static void* const* next_argument(char letter, void* const* argument) { return argument + (isupper(letter) ? 4 : 1); }

const int* grid_of(const struct Routine* routine, void* const* arguments) {
  for (const char* letter = routine->signature; *letter != 'A'; ++letter) ++arguments;
  return (const int*)arguments[3] + grid_entry;
}

bool is_query(const struct Routine* routine, void* const* arguments) {
  for (const char* letter = routine->signature; *letter != 0; arguments = next_argument(*letter++, arguments)) {
    if (*letter == 'w' && *(const int*)*arguments == -1) return true;
  }
  return false;
}

/// Whether a matrix starts at a corner of a square block, on the same row of the grid as the first matrix of the call
/// and with the same blocks. A square one must be on its column too.
static bool is_aligned(void* const* matrix, void* const* first, bool is_square, int grid_rows, int grid_cols) {
  const int* const own = matrix[3];
  const int* const other = first[3];
  const int block = other[row_block_entry];
  const int row = *(const int*)matrix[1] - 1;
  const int col = *(const int*)matrix[2] - 1;
  if (block < 1) return true;
  if (own[row_block_entry] != block || row % block != 0) return false;
  const int down = ((row - *(const int*)first[1] + 1) / block) + own[row_source_entry] - other[row_source_entry];
  const int across = ((col - *(const int*)first[2] + 1) / block) + own[col_source_entry] - other[col_source_entry];
  return down % grid_rows == 0 &&
         (!is_square || (own[col_block_entry] == block && col % block == 0 && across % grid_cols == 0));
}

// A size that a routine does not name is that of its square matrix, which is the lesser where it has none.
bool is_for_tegula(const struct Routine* routine, void* const* arguments, int grid_rows, int grid_cols) {
  const struct Rule* const rule = routine->rule;
  double m = 0, n = -1, k = -1;
  char side = 0;
  bool is_square = false;
  bool is_first_type = true;
  bool vectors = false;
  void* const* first = NULL;
  for (const char* letter = routine->signature; *letter != 0; arguments = next_argument(*letter++, arguments)) {
    if (*letter == 'm' || *letter == 'o') m = *(const int*)*arguments;
    if (*letter == 'o') is_square = true;
    if (*letter == 'n') n = *(const int*)*arguments;
    if (*letter == 'k') k = *(const int*)*arguments;
    if (*letter == 't') is_first_type = *(const int*)*arguments == 1;
    if (*letter == 's') side = capital(*arguments);
    if (*letter == 'v') vectors = capital(*arguments) == 'V';
    if (*letter != 'A' && *letter != 'B' && !(*letter == 'Z' && vectors)) continue;
    if (first == NULL) first = arguments;
    if (rule->needs_alignment && !is_aligned(arguments, first, *letter != 'B', grid_rows, grid_cols)) return true;
  }
  if (n < 0) n = m;
  if (k < 0) k = is_square || side == 'L' || (side == 0 && m < n) ? m : n;
  const bool is_complex = routine->name[1] == 'c' || routine->name[1] == 'z';
  const double order = (is_complex ? rule->complex_order : rule->order) * (grid_rows > 1 ? rule->for_rows : 1);
  return is_first_type && m >= rule->least_size && n >= rule->least_size && k >= rule->least_size &&
         m * n * k / (grid_rows * grid_cols) >= order * order * order / 2;
}
