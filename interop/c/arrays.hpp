// From the arrays of the C interface to views.
#pragma once

#include <optional>
#include <string_view>

#include <tegula/tegula.h>
#include <tegula/tegula.hpp>

namespace tegula::c {

/// The type of a `tegula_type`, if it is one.
std::optional<Type> known_type(int type);

/// Refuses the call on all ranks unless there is an array, and it has this type.
const tegula_array& checked(const Context& context, const tegula_array* a, std::string_view argument, Type type);

Type type_of_first(const Context& context, const tegula_array* a);

Distribution distribution_of(const tegula_array& a, int ranks);

inline Uplo uplo_of(const tegula_array& a) { return (a.flags & TEGULA_UPPER) != 0 ? Uplo::upper : Uplo::lower; }

inline Symmetry symmetry_of(const tegula_array& a) {
  return (a.flags & TEGULA_SYMMETRIC) != 0 ? Symmetry::symmetric : Symmetry::hermitian;
}

template <Scalar T>
View<T> view_of(const Context& context, const tegula_array* given, std::string_view argument) {
  const tegula_array& a = checked(context, given, argument, type_of<T>);
  T* const data = static_cast<T*>(a.data);
  const ViewOptions options{.layout = (a.flags & TEGULA_ROW_MAJOR) != 0 ? Layout::row_major : Layout::column_major};
  if (a.grid_rows == 0 && a.grid_cols == 0) return view(context, data, a.rows, a.cols, a.ld, options);
  return block_cyclic_view(context, data, a.rows, a.cols, a.ld, distribution_of(a, context.ranks()), options);
}

/// Calls `use` with a view, which it may overwrite if the array says so.
template <Scalar T, class Use>
auto with_input(const Context& context, const tegula_array* a, std::string_view argument, const Use& use) {
  const View<T> input = view_of<T>(context, a, argument);
  return (a->flags & TEGULA_OVERWRITE) != 0 ? use(overwrite(input)) : use(input);
}

}  // namespace tegula::c
