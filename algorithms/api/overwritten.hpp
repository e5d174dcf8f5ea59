// The operands of the routines of <tegula/lapack.hpp>, which work where those lie.
#pragma once

#include <functional>

#include <tegula/lapack.hpp>

#include "algorithms/parts/permuted.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

/// The tiles that suit an operand, on its own grid, with those of the options where they are given.
template <Scalar T>
Distribution tiles_for(const Call& call, const Region& a, TileSize asked);

/// An operand to read, of which only a part counts.
template <Scalar T>
Permuted<T> read_where_it_lies(Call& call, const Region& a, TileSize tile, Part part = {});

/// Collective. Waits, and refuses a NaN or an infinity in the part by its place.
template <Scalar T>
void check_permuted(Call& call, std::string_view name, const Region& region, const Permuted<T>& a, Part part = {});

/// An operand that a routine overwrites.
struct Overwritten {
  Region region{};
  TileSize tile{};
  Part part{};
  bool natural_rows = true;  ///< Whether the work needs them in their own order.
  bool natural_cols = true;
  bool has_factors = false;  ///< Whether the panels are of other operands.
};

/// Collective. Has `work` overwrite the operand, and waits. If that throws `InvalidArgument` or `NumericalError`, the
/// operand is as `work` left it.
template <Scalar T>
void overwrite_in_place(Call& call, const Overwritten& a, const std::function<void(const Permuted<T>&)>& work);

/// Collective. Sets a part of an operand to op(from), once all tasks so far have succeeded. Waits.
template <Scalar T>
void store_part(Call& call, const Tiled<T>& from, Op op, const Region& to, Part part);

}  // namespace tegula::detail
