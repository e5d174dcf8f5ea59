// Which calls Tegula takes. The rule reads only arguments that all processes of a grid give alike, so they agree on it
// without a message.
#pragma once

#include "interop/scalapack/front/routine.h"

extern const struct Rule qr_rule, least_squares_rule, form_q_rule, lu_rule, driver_rule, solve_rule, lu_inverse_rule,
    cholesky_rule, cholesky_inverse_rule, triangle_inverse_rule, standard_form_rule, fast_standard_form_rule,
    eigen_rule, svd_rule, product_rule, hermitian_product_rule, update_rule, triangular_solve_rule,
    triangular_product_rule;

/// The handle of the grid of a call.
const int* grid_of(const struct Routine* routine, void* const* arguments);

/// Whether it only asks for the lengths of its workspaces.
bool is_query(const struct Routine* routine, void* const* arguments);

/// Whether ScaLAPACK would be slower on so many processes, or would refuse how the matrices lie.
bool is_for_tegula(const struct Routine* routine, void* const* arguments, int grid_rows, int grid_cols);
