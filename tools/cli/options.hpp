// What the arguments ask of the library, for one matrix or a batch.
#pragma once

#include "tools/cli/arguments.hpp"

namespace tegula::cli {

inline bool is_generalized(const Arguments& args) { return !args.b.empty(); }
inline bool names_no_factor(const Arguments& args) { return !args.q && !args.r && !args.perm; }

/// The check needs a factor that no file asks for.
inline Vectors shape_for(const Output& file, const Arguments& args) {
  if (file && args.full) return Vectors::full;
  return file || args.check ? Vectors::thin : Vectors::none;
}

inline SolveOptions solve_options(const Arguments& args) {
  return {.method = args.solve_method,
          .tile = args.distribution.tile,
          .grid = args.distribution.grid,
          .tf32 = args.tf32,
          .rank_tolerance = args.rank_tolerance,
          .refine = !args.no_refine};
}

inline EighOptions eigh_options(const Arguments& args) {
  return {.vectors = shape_for(args.vectors, args),
          .uplo = args.uplo.value_or(Uplo::lower),
          .subset = args.subset,
          .method = args.eigh_method,
          .tile = args.distribution.tile,
          .grid = args.distribution.grid,
          .placement = args.placement,
          .check_hermitian = !args.uplo,
          .jacobi = args.jacobi,
          .tolerance = args.tolerance,
          .b_tolerance = args.b_tolerance};
}

inline SvdOptions svd_options(const Arguments& args) {
  return {.u = shape_for(args.u, args),
          .vh = shape_for(args.vh, args),
          .largest = args.largest,
          .method = args.svd_method,
          .tile = args.distribution.tile,
          .grid = args.distribution.grid,
          .placement = args.placement,
          .jacobi = args.jacobi,
          .tolerance = args.tolerance};
}

}  // namespace tegula::cli
