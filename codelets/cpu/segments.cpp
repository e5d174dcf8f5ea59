#include "codelets/cpu/segments.hpp"

#include <algorithm>

#include "codelets/cpu/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// Goes down whole columns, as they lie in memory.
template <Scalar T>
void copy_down_columns(const Segments& rows, const Segment& cols, Part part, Block<const T> from, Block<T> to) {
  for (Index j = 0; j < cols.count; ++j) {
    for (const Segment& i : rows) {
      const Part here = part.from(i.line, cols.line);
      const Index first = here.first_row(j, i.count);
      std::copy_n(&from(i.from, cols.from + j) + first, here.end_row(j, i.count) - first,
                  &to(i.to, cols.to + j) + first);
    }
  }
}

/// For a block on the diagonal, whose part is given as it sees it.
template <Scalar T>
void copy_entry_by_entry(Transform transform, Block<const T> from, Block<T> to) {
  for (Index j = 0; j < to.cols; ++j) {
    for (Index i = transform.part.first_row(j, to.rows); i < transform.part.end_row(j, to.rows); ++i) {
      const T entry = transform.transpose ? from(j, i) : from(i, j);
      to(i, j) = transform.conjugate ? conjugate(entry) : entry;
    }
  }
}

}  // namespace

template <Scalar T>
void copy_segments(const Segments& rows, const Segments& cols, Transform transform, bool real_diagonal,
                   Block<const T> from, Block<T> to) {
  const bool plain = !transform.transpose && !(is_complex<T> && transform.conjugate);
  for (const Segment& j : cols) {
    if (plain) copy_down_columns(rows, j, transform.part, from, to);
    for (const Segment& i : rows) {
      const Part part = transform.part.from(i.line, j.line);
      const Block<T> target = to.block(i.to, j.to, i.count, j.count);
      const Block<const T> source = transform.transpose ? from.block(j.from, i.from, j.count, i.count)
                                                        : from.block(i.from, j.from, i.count, j.count);
      if (!plain && part.has(0, j.count - 1) && part.has(i.count - 1, 0)) {
        copy<T>({transform.transpose, transform.conjugate}, source, target);
      } else if (!plain && part.meets({i.count, j.count})) {
        copy_entry_by_entry({transform.transpose, transform.conjugate, part}, source, target);
      }
      for (Index k = std::max(i.line, j.line); real_diagonal && k < std::min(i.line + i.count, j.line + j.count); ++k)
        target(k - i.line, k - j.line) = std::real(target(k - i.line, k - j.line));
    }
  }
}

#define INSTANTIATE(T) \
  template void copy_segments<T>(const Segments&, const Segments&, Transform, bool, Block<const T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
