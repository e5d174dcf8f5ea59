// A matrix on stdout.
#pragma once

#include <tegula/matrix.hpp>

#include "tools/cli/launch.hpp"

namespace tegula::cli {

/// Prints a row a line, with the fewest digits that read back as the same bits. On a terminal the columns are aligned,
/// and a large matrix shows only its corners. Collective.
template <Scalar T>
void print_matrix(const Launch& launch, const Matrix<T>& a);

}  // namespace tegula::cli
