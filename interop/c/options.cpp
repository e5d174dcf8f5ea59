#include "interop/c/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <functional>
#include <initializer_list>
#include <utility>

namespace tegula::c {
namespace {

/// It tells the defaults from a struct of zeros, which would silently turn refinement off.
constexpr int options_version = 1;

/// In the order of `tegula_method`.
constexpr std::array<std::string_view, TEGULA_METHOD_LDL + 1> method_names{
    "AUTOMATIC",   "LU",   "CHOLESKY", "QR",        "MIXED",  "SVD",    "PIVOTED",
    "HOUSEHOLDER", "TSQR", "GIVENS",   "TWO_STAGE", "JACOBI", "KRYLOV", "LDL"};

tegula_options checked_options(const tegula_options* given) {
  if (given == nullptr) return tegula_default_options();
  if (given->version != options_version || std::ranges::any_of(given->reserved, std::identity{}))
    throw InvalidArgument("the options must start from tegula_default_options()");
  if (given->method < 0 || given->method >= std::ssize(method_names))
    throw InvalidArgument(fmt::format("the method is {}, which is no tegula_method", given->method));
  return *given;
}

void expect_automatic(const tegula_options& options, std::string_view routine) {
  if (options.method != TEGULA_METHOD_AUTOMATIC)
    throw InvalidArgument(fmt::format("{} does not take TEGULA_METHOD_{}", routine, method_names.at(options.method)));
}

template <class Method>
Method method_among(const tegula_options& options, std::string_view routine,
                    std::initializer_list<std::pair<int, Method>> methods) {
  for (const auto& [number, method] : methods) {
    if (number == options.method) return method;
  }
  expect_automatic(options, routine);
  return Method::automatic;
}

std::optional<double> unless_any(double tolerance) {
  return tolerance == TEGULA_ANY ? std::nullopt : std::optional(tolerance);
}

TileSize tile_of(const tegula_options& options) { return {options.tile_rows, options.tile_cols}; }
Grid grid_of(const tegula_options& options) { return {options.grid_rows, options.grid_cols}; }

/// The options count the workers of each rank, but a machine of one node counts those of all ranks together.
void set_workers(PlanOptions& job, const tegula_options& options) {
  const Index ranks = options.ranks == TEGULA_ANY ? Index{options.grid_rows} * options.grid_cols : options.ranks;
  const Index sharing = job.machine && job.machine->one_node ? std::clamp<Index>(ranks, 1, INT_MAX) : 1;
  const auto set = [&](int& count, int each) {
    if (each != TEGULA_ANY) count = static_cast<int>(std::clamp<Index>(each * sharing, INT_MIN, INT_MAX));
  };
  set(job.machine ? job.machine->cpus : job.cpus, options.cpus);
  set(job.machine ? job.machine->gpus : job.gpus, options.gpus);
}

}  // namespace

Op op_of(int op, std::string_view argument) {
  switch (op) {
    case TEGULA_OP_NONE: return Op::none;
    case TEGULA_OP_TRANSPOSE: return Op::transpose;
    case TEGULA_OP_ADJOINT: return Op::adjoint;
    default: throw InvalidArgument(fmt::format("{} is {}, which is no tegula_op", argument, op));
  }
}

Routine routine_of(int routine) {
  switch (routine) {
    case TEGULA_ROUTINE_CHOLESKY: return Routine::cholesky;
    case TEGULA_ROUTINE_LU: return Routine::lu;
    case TEGULA_ROUTINE_QR: return Routine::qr;
    case TEGULA_ROUTINE_SOLVE: return Routine::solve;
    case TEGULA_ROUTINE_EIGH: return Routine::eigh;
    case TEGULA_ROUTINE_SVD: return Routine::svd;
    case TEGULA_ROUTINE_LDL: return Routine::ldl;
    default: throw InvalidArgument(fmt::format("the routine is {}, which is no tegula_routine", routine));
  }
}

SolveOptions solve_options(const tegula_options* given) {
  const tegula_options options = checked_options(given);
  return {.method = method_among<SolveMethod>(options, "solve",
                                              {{TEGULA_METHOD_LU, SolveMethod::lu},
                                               {TEGULA_METHOD_CHOLESKY, SolveMethod::cholesky},
                                               {TEGULA_METHOD_LDL, SolveMethod::ldl},
                                               {TEGULA_METHOD_QR, SolveMethod::qr},
                                               {TEGULA_METHOD_MIXED, SolveMethod::mixed},
                                               {TEGULA_METHOD_SVD, SolveMethod::svd},
                                               {TEGULA_METHOD_PIVOTED, SolveMethod::pivoted}}),
          .tile = tile_of(options),
          .grid = grid_of(options),
          .tf32 = options.tf32 != 0,
          .rank_tolerance = unless_any(options.rank_tolerance),
          .refine = options.refine != 0};
}

CholeskyOptions cholesky_options(const tegula_options* given, Uplo uplo) {
  const tegula_options options = checked_options(given);
  if (options.method != TEGULA_METHOD_CHOLESKY) expect_automatic(options, "Cholesky");
  return {.uplo = uplo, .tile = tile_of(options), .grid = grid_of(options), .tf32 = options.tf32 != 0};
}

LdlOptions ldl_options(const tegula_options* given, Uplo uplo, Symmetry symmetry) {
  const tegula_options options = checked_options(given);
  if (options.method != TEGULA_METHOD_LDL) expect_automatic(options, "LDL");
  return {uplo, symmetry, tile_of(options), grid_of(options)};
}

LuOptions lu_options(const tegula_options* given) {
  const tegula_options options = checked_options(given);
  if (options.method != TEGULA_METHOD_LU) expect_automatic(options, "LU");
  return {.tile = tile_of(options),
          .grid = grid_of(options),
          .tf32 = options.tf32 != 0,
          .allow_singular = options.allow_singular != 0};
}

QrOptions qr_options(const tegula_options* given) {
  const tegula_options options = checked_options(given);
  return {.method = method_among<QrMethod>(options, "QR",
                                           {{TEGULA_METHOD_QR, QrMethod::automatic},
                                            {TEGULA_METHOD_PIVOTED, QrMethod::pivoted},
                                            {TEGULA_METHOD_HOUSEHOLDER, QrMethod::householder},
                                            {TEGULA_METHOD_TSQR, QrMethod::tsqr},
                                            {TEGULA_METHOD_GIVENS, QrMethod::givens}}),
          .tile = tile_of(options),
          .grid = grid_of(options),
          .tf32 = options.tf32 != 0};
}

EighOptions eigh_options(const tegula_options* given) {
  const tegula_options options = checked_options(given);
  return {.method = method_among<EighMethod>(options, "eigh",
                                             {{TEGULA_METHOD_TWO_STAGE, EighMethod::two_stage},
                                              {TEGULA_METHOD_JACOBI, EighMethod::jacobi},
                                              {TEGULA_METHOD_KRYLOV, EighMethod::krylov}}),
          .tile = tile_of(options),
          .grid = grid_of(options),
          .check_hermitian = options.check_hermitian != 0,
          .b_tolerance = unless_any(options.b_tolerance)};
}

SvdOptions svd_options(const tegula_options* given) {
  const tegula_options options = checked_options(given);
  return {.method = method_among<SvdMethod>(options, "the SVD",
                                            {{TEGULA_METHOD_SVD, SvdMethod::automatic},
                                             {TEGULA_METHOD_TWO_STAGE, SvdMethod::two_stage},
                                             {TEGULA_METHOD_JACOBI, SvdMethod::jacobi},
                                             {TEGULA_METHOD_KRYLOV, SvdMethod::krylov}}),
          .tile = tile_of(options),
          .grid = grid_of(options)};
}

PlanOptions plan_options(const tegula_options* given, Type type, const char* machine_name) {
  static_assert(TEGULA_ANY == any_count);
  const tegula_options options = checked_options(given);
  expect_automatic(options, "a plan");
  PlanOptions job{.type = type,
                  .ranks = options.ranks,
                  .grid = grid_of(options),
                  .tile = tile_of(options),
                  .vectors = options.vectors != 0,
                  .right_hand_sides = options.right_hand_sides};
  if (options.rank != TEGULA_ANY) job.rank = options.rank;
  if (machine_name != nullptr) job.machine = machine(machine_name, type);
  set_workers(job, options);
  return job;
}

}  // namespace tegula::c

tegula_options tegula_default_options() {
  tegula_options options{};
  options.version = tegula::c::options_version;
  options.rank_tolerance = options.b_tolerance = TEGULA_ANY;
  options.refine = 1;
  options.ranks = options.rank = options.cpus = options.gpus = TEGULA_ANY;
  options.right_hand_sides = 1;
  return options;
}
