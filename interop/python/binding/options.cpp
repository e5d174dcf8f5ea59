// The enumerations and the options, by their names in C++.
#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

/// The names are in the order of the values.
template <class E>
void bind_enum(nb::module_& m, const char* name, std::initializer_list<const char*> names) {
  nb::enum_<E> type(m, name);
  for (int value = 0; const char* const each : names) type.value(each, static_cast<E>(value++));
}

template <class Options>
nb::class_<Options> bind_struct(nb::module_& m, const char* name) {
  return nb::class_<Options>(m, name).def(nb::init<>());
}

}  // namespace

void bind_options(nb::module_& m) {
  bind_enum<Op>(m, "Op", {"none", "transpose", "adjoint"});
  bind_enum<Side>(m, "Side", {"left", "right"});
  bind_enum<Uplo>(m, "Uplo", {"lower", "upper"});
  bind_enum<Symmetry>(m, "Symmetry", {"hermitian", "symmetric"});
  bind_enum<Diagonal>(m, "Diagonal", {"stored", "unit"});
  bind_enum<Vectors>(m, "Vectors", {"none", "thin", "full"});
  bind_enum<Norm>(m, "Norm", {"frobenius", "one", "infinity", "max"});
  bind_enum<Type>(m, "Type", {"f32", "f64", "c64", "c128"});
  bind_enum<Routine>(m, "Routine", {"qr", "cholesky", "lu", "solve", "eigh", "svd", "ldl"});
  bind_enum<Status>(
      m, "Status",
      {"ok", "not_finite", "not_hermitian", "not_converged", "singular", "overflow", "not_positive_definite"});
  bind_enum<QrMethod>(m, "QrMethod", {"automatic", "householder", "tsqr", "pivoted", "givens"});
  bind_enum<SolveMethod>(m, "SolveMethod", {"automatic", "lu", "cholesky", "qr", "pivoted", "mixed", "svd", "ldl"});
  bind_enum<EighMethod>(m, "EighMethod", {"automatic", "two_stage", "jacobi", "krylov"});
  bind_enum<SvdMethod>(m, "SvdMethod", {"automatic", "two_stage", "jacobi", "krylov"});

  nb::class_<TileSize>(m, "TileSize").def(nb::init<Index, Index>());
  nb::class_<Grid>(m, "Grid").def(nb::init<int, int>());
  nb::class_<IndexRange>(m, "IndexRange").def(nb::init<Index, Index>());
  nb::class_<ValueRange>(m, "ValueRange").def(nb::init<double, double>());
  bind_struct<ContextOptions>(m, "ContextOptions")
      .def_rw("cpus", &ContextOptions::cpus)
      .def_rw("gpus", &ContextOptions::gpus)
      .def_rw("cpu_ids", &ContextOptions::cpu_ids)
      .def_rw("gpu_ids", &ContextOptions::gpu_ids)
      .def_rw("device_memory", &ContextOptions::device_memory)
      .def_rw("host_memory", &ContextOptions::host_memory)
      .def_rw("trace", &ContextOptions::trace);
  bind_struct<PlanOptions>(m, "PlanOptions")
      .def_rw("type", &PlanOptions::type)
      .def_rw("ranks", &PlanOptions::ranks)
      .def_rw("grid", &PlanOptions::grid)
      .def_rw("tile", &PlanOptions::tile)
      .def_rw("cpus", &PlanOptions::cpus)
      .def_rw("gpus", &PlanOptions::gpus)
      .def_rw("vectors", &PlanOptions::vectors)
      .def_rw("right_hand_sides", &PlanOptions::right_hand_sides);
  bind_struct<Distribution>(m, "Distribution")
      .def_rw("tile", &Distribution::tile)
      .def_rw("grid", &Distribution::grid)
      .def_rw("source_row", &Distribution::source_row)
      .def_rw("source_col", &Distribution::source_col)
      .def_rw("ranks", &Distribution::ranks);
  bind_struct<JacobiOptions>(m, "JacobiOptions")
      .def_rw("relative_tolerance", &JacobiOptions::relative_tolerance)
      .def_rw("absolute_tolerance", &JacobiOptions::absolute_tolerance)
      .def_rw("max_sweeps", &JacobiOptions::max_sweeps);
  bind_struct<SolveOptions>(m, "SolveOptions")
      .def_rw("method", &SolveOptions::method)
      .def_rw("tile", &SolveOptions::tile)
      .def_rw("grid", &SolveOptions::grid)
      .def_rw("tf32", &SolveOptions::tf32)
      .def_rw("rank_tolerance", &SolveOptions::rank_tolerance)
      .def_rw("refine", &SolveOptions::refine);
  bind_struct<EighOptions>(m, "EighOptions")
      .def_rw("vectors", &EighOptions::vectors)
      .def_rw("uplo", &EighOptions::uplo)
      .def_rw("subset", &EighOptions::subset)
      .def_rw("method", &EighOptions::method)
      .def_rw("tile", &EighOptions::tile)
      .def_rw("grid", &EighOptions::grid)
      .def_rw("check_hermitian", &EighOptions::check_hermitian)
      .def_rw("jacobi", &EighOptions::jacobi)
      .def_rw("tolerance", &EighOptions::tolerance)
      .def_rw("b_tolerance", &EighOptions::b_tolerance);
  bind_struct<SvdOptions>(m, "SvdOptions")
      .def_rw("u", &SvdOptions::u)
      .def_rw("vh", &SvdOptions::vh)
      .def_rw("largest", &SvdOptions::largest)
      .def_rw("method", &SvdOptions::method)
      .def_rw("tile", &SvdOptions::tile)
      .def_rw("grid", &SvdOptions::grid)
      .def_rw("jacobi", &SvdOptions::jacobi)
      .def_rw("tolerance", &SvdOptions::tolerance);
  bind_struct<RankOptions>(m, "RankOptions")
      .def_rw("rank_tolerance", &RankOptions::rank_tolerance)
      .def_rw("tile", &RankOptions::tile)
      .def_rw("grid", &RankOptions::grid);
  bind_struct<QrOptions>(m, "QrOptions")
      .def_rw("method", &QrOptions::method)
      .def_rw("tile", &QrOptions::tile)
      .def_rw("grid", &QrOptions::grid)
      .def_rw("tf32", &QrOptions::tf32)
      .def_rw("seed", &QrOptions::seed);
  bind_struct<BatchQrOptions>(m, "BatchQrOptions").def_rw("q", &BatchQrOptions::q);
  bind_struct<LuOptions>(m, "LuOptions")
      .def_rw("tile", &LuOptions::tile)
      .def_rw("grid", &LuOptions::grid)
      .def_rw("tf32", &LuOptions::tf32)
      .def_rw("equilibrate", &LuOptions::equilibrate)
      .def_rw("allow_singular", &LuOptions::allow_singular);
  bind_struct<CholeskyOptions>(m, "CholeskyOptions")
      .def_rw("uplo", &CholeskyOptions::uplo)
      .def_rw("tile", &CholeskyOptions::tile)
      .def_rw("grid", &CholeskyOptions::grid)
      .def_rw("tf32", &CholeskyOptions::tf32);
  bind_struct<LdlOptions>(m, "LdlOptions")
      .def_rw("uplo", &LdlOptions::uplo)
      .def_rw("symmetry", &LdlOptions::symmetry)
      .def_rw("tile", &LdlOptions::tile)
      .def_rw("grid", &LdlOptions::grid);
  bind_struct<PivotedCholeskyOptions>(m, "PivotedCholeskyOptions")
      .def_rw("uplo", &PivotedCholeskyOptions::uplo)
      .def_rw("rank_tolerance", &PivotedCholeskyOptions::rank_tolerance)
      .def_rw("tile", &PivotedCholeskyOptions::tile)
      .def_rw("grid", &PivotedCholeskyOptions::grid)
      .def_rw("check_hermitian", &PivotedCholeskyOptions::check_hermitian);
  bind_struct<PolarOptions>(m, "PolarOptions")
      .def_rw("side", &PolarOptions::side)
      .def_rw("tile", &PolarOptions::tile)
      .def_rw("grid", &PolarOptions::grid);
  bind_struct<MatrixFunctionOptions>(m, "MatrixFunctionOptions")
      .def_rw("uplo", &MatrixFunctionOptions::uplo)
      .def_rw("tile", &MatrixFunctionOptions::tile)
      .def_rw("grid", &MatrixFunctionOptions::grid)
      .def_rw("check_hermitian", &MatrixFunctionOptions::check_hermitian);
}

}  // namespace tegula::python
