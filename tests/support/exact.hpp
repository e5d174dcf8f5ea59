// Solutions in rational arithmetic, for small problems whose units and weights defeat any floating-point reference.
#pragma once

#include <optional>

#include "tests/support/dense.hpp"

namespace tegula::test {

/// The X of least norm that minimises |A X - B|, to the last bit but one. Nothing unless the rank of A is full.
std::optional<Dense> exact_solution(const Dense& a, const Dense& b);

/// The largest |B - A X| / (|A| |X| + |B|) of any entry, with |re| + |im| for the size of a complex number.
double exact_backward_error(const Dense& a, const Dense& b, const Dense& x);

/// The largest relative error of a column in the max-norm, and that of an entry whose right value is not zero.
double normwise_error(const Dense& x, const Dense& expected);
double entrywise_error(const Dense& x, const Dense& expected);

/// Row by row.
Dense from_rows(const std::vector<std::vector<Wide>>& rows);

}  // namespace tegula::test
