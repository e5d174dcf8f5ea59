#include "codelets/cpu/permutation.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "codelets/cpu/prefetch.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void move_lines(Axis axis, std::span<const Index> sources, std::span<const Index> targets, ConstBlock<T> from,
                Block<T> to, const MovedParts& parts) {
  constexpr std::size_t line = 64 / sizeof(T);
  if (axis == Axis::columns) {
    for (std::size_t k = 0; k < sources.size(); ++k) {
      const Index first =
          std::max(parts.source.first_row(sources[k], to.rows), parts.target.first_row(targets[k], to.rows));
      const Index end = std::min(parts.source.end_row(sources[k], to.rows), parts.target.end_row(targets[k], to.rows));
      std::copy_n(&from(0, sources[k]) + first, end - first, &to(0, targets[k]) + first);
    }
    return;
  }
  for (Index j = 0; j < to.cols; ++j) {
    const T* const in = &from(0, j);
    T* const out = &to(0, j);
    // Where most rows move, the next column is fetched in order meanwhile, which is far quicker than in theirs.
    const T* const next = &from(0, std::min(j + 1, to.cols - 1));
    const Index ahead = 2 * std::ssize(sources) > from.rows ? from.rows - 1 : 0;
    const bool whole = parts.source.kind == Part::Kind::all && parts.target.kind == Part::Kind::all;
    for (std::size_t k = 0; k < sources.size(); ++k) {
      if (k % line == 0) __builtin_prefetch(next + std::min(static_cast<Index>(k), ahead));
      if (whole || (parts.source.has(sources[k], j) && parts.target.has(targets[k], j)))
        out[targets[k]] = in[sources[k]];
    }
  }
}

template <Scalar T>
void pick_rows(Block<const Index> plan, ConstBlock<T> a, Block<T> picked) {
  for (Index j = 0; j < picked.cols; ++j) {
    for (Index r = 0; r < picked.rows; ++r) picked(r, j) = a(plan(r, plan_source), j);
  }
}

template <Scalar T>
void exchange_rows(Block<const Index> plan, Index first, ConstBlock<T> top, Block<T> a, Block<T> picked) {
  struct Move {
    Index row, place, refill;
  };
  std::vector<Move> moves;
  for (Index r = 0; r < picked.rows; ++r) {
    if (plan(r, plan_source) >= first && plan(r, plan_source) < first + a.rows && plan(r, plan_displaced) < top.rows)
      moves.push_back({plan(r, plan_source) - first, r, plan(r, plan_displaced)});
  }
  std::ranges::sort(moves, {}, &Move::row);
  for (Index j = 0; j < a.cols; ++j) {
    T* const column = &a(0, j);
    const T* const next = &a(0, std::min(j + 1, a.cols - 1));
    for (const auto& [row, place, refill] : moves) {
      prefetch_for_write(next + row);
      picked(place, j) = column[row];
      if (refill >= 0) column[row] = top(refill, j);
    }
  }
}

template <Scalar T>
void permute_rows(std::span<const Index> sources, List<InOut<T>> a) {
  constexpr Index line = 64 / sizeof(T);
  std::vector<T> storage(sources.size());
  const T* const column = storage.data();
  for (Index j = 0; j < a.front().cols; ++j) {
    for (T* to = storage.data(); const Block<T>& block : a) to = std::copy_n(&block(0, j), block.rows, to);
    for (const Index* source = sources.data(); const Block<T>& block : a) {
      const T* const next = &block(0, std::min(j + 1, block.cols - 1));
      for (Index first = 0; first < block.rows; first += line) {
        prefetch_for_write(next + first);
        for (Index i = first; i < std::min(first + line, block.rows); ++i) block(i, j) = column[*source++];
      }
    }
  }
}

#define INSTANTIATE(T)                                                                                       \
  template void permute_rows<T>(std::span<const Index>, List<InOut<T>>);                                     \
  template void move_lines<T>(Axis, std::span<const Index>, std::span<const Index>, ConstBlock<T>, Block<T>, \
                              const MovedParts&);                                                            \
  template void pick_rows<T>(Block<const Index>, ConstBlock<T>, Block<T>);                                   \
  template void exchange_rows<T>(Block<const Index>, Index, ConstBlock<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
