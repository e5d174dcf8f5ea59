// From the options and enumerators of the C interface to those of C++. Null options are the defaults. All of these are
// local, and throw `InvalidArgument`; a collective call makes them through `or_refuse`.
#pragma once

#include <string_view>

#include <tegula/tegula.h>
#include <tegula/tegula.hpp>

namespace tegula::c {

Op op_of(int op, std::string_view argument);
Routine routine_of(int routine);

SolveOptions solve_options(const tegula_options* given);
CholeskyOptions cholesky_options(const tegula_options* given, Uplo uplo);
LdlOptions ldl_options(const tegula_options* given, Uplo uplo, Symmetry symmetry);
LuOptions lu_options(const tegula_options* given);
QrOptions qr_options(const tegula_options* given);
/// These two leave out what the shapes of the arrays decide.
EighOptions eigh_options(const tegula_options* given);
SvdOptions svd_options(const tegula_options* given);
/// The name of the machine may be null.
PlanOptions plan_options(const tegula_options* given, Type type, const char* machine_name);

}  // namespace tegula::c
