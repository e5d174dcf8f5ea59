#include "interop/c/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace tegula::c {
namespace {

Type stated_type(const Context& context, const tegula_array* a, std::string_view argument) {
  constexpr int all_flags =
      TEGULA_ROW_MAJOR | TEGULA_OVERWRITE | TEGULA_COLUMN_MAJOR_GRID | TEGULA_UPPER | TEGULA_SYMMETRIC;
  if (a == nullptr) detail::refuse(context, fmt::format("{} is null", argument));
  const std::optional<Type> type = known_type(a->type);
  if (!type || (a->flags & ~all_flags) != 0 || std::ranges::any_of(a->reserved, std::identity{}))
    detail::refuse(context, fmt::format("{} has an unknown type or flag, or is not initialised", argument));
  return *type;
}

}  // namespace

std::optional<Type> known_type(int type) {
  if (type < TEGULA_F32 || type > TEGULA_C128) return std::nullopt;
  return static_cast<Type>(type - TEGULA_F32);
}

const tegula_array& checked(const Context& context, const tegula_array* a, std::string_view argument, Type type) {
  const Type has = stated_type(context, a, argument);
  if (has == type) return *a;
  detail::refuse(context, fmt::format("{} has the type {}, but must have {}", argument, name(has), name(type)));
}

Type type_of_first(const Context& context, const tegula_array* a) { return stated_type(context, a, "A"); }

Distribution distribution_of(const tegula_array& a, int ranks) {
  Distribution distribution{{a.block_rows, a.block_cols}, {a.grid_rows, a.grid_cols}, a.source_row, a.source_col};
  if ((a.flags & TEGULA_COLUMN_MAJOR_GRID) == 0 || Index{a.grid_rows} * a.grid_cols > ranks) return distribution;
  for (int p = 0; p < a.grid_rows; ++p) {
    for (int q = 0; q < a.grid_cols; ++q) distribution.ranks.push_back(p + (q * a.grid_rows));
  }
  return distribution;
}

}  // namespace tegula::c

tegula_array tegula_local(tegula_type type, void* data, int64_t rows, int64_t cols, int64_t ld) {
  return tegula_block_cyclic(type, data, rows, cols, ld, 0, 0, 0, 0);
}

tegula_array tegula_block_cyclic(tegula_type type, void* data, int64_t rows, int64_t cols, int64_t ld,
                                 int64_t block_rows, int64_t block_cols, int grid_rows, int grid_cols) {
  return {data, rows, cols, ld, block_rows, block_cols, type, 0, grid_rows, grid_cols, 0, 0, {}};
}
