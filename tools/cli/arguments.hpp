// What the command line asks for.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include <tegula/tegula.hpp>

#include "tools/cli/launch.hpp"

namespace tegula::cli {

enum class Command : std::uint8_t { qr, solve, eigh, svd, polar, function, pivoted_cholesky, plan, info };

/// Of a Hermitian matrix.
enum class Function : std::uint8_t { sqrt, inverse_sqrt, exp, log };

/// A file to write, if one was named.
using Output = std::optional<std::filesystem::path>;

/// Its options lack what it shares with the other commands.
struct PlanRequest {
  Routine routine = Routine::qr;
  Index rows = 0;
  std::optional<Index> cols;
  PlanOptions options;
  std::optional<int> cpus;
  std::optional<int> gpus;
  std::optional<std::string> machine;
};

inline constexpr std::array<std::pair<std::string_view, Routine>, 7> routines{{{"qr", Routine::qr},
                                                                               {"cholesky", Routine::cholesky},
                                                                               {"ldl", Routine::ldl},
                                                                               {"lu", Routine::lu},
                                                                               {"solve", Routine::solve},
                                                                               {"eigh", Routine::eigh},
                                                                               {"svd", Routine::svd}}};

struct Arguments {
  Command command = Command::info;
  std::filesystem::path a;
  std::filesystem::path b;      ///< Empty if there is none.
  std::filesystem::path start;  ///< Likewise.
  Output q;
  Output r;
  Output perm;
  Output x;
  Output values;
  Output vectors;
  Output u;
  Output vh;
  Output h;
  Output l;
  Output trace;
  bool full = false;
  QrMethod qr_method = QrMethod::automatic;
  SolveMethod solve_method = SolveMethod::automatic;
  EighMethod eigh_method = EighMethod::automatic;
  SvdMethod svd_method = SvdMethod::automatic;
  std::optional<Index> largest;
  std::optional<Uplo> uplo;
  decltype(EighOptions::subset) subset;
  Placement placement = Placement::automatic;
  JacobiOptions jacobi;
  std::uint64_t seed = 0;
  std::optional<double> rank_tolerance;
  std::optional<double> b_tolerance;
  std::optional<double> tolerance;
  Side side = Side::right;
  Function function = Function::sqrt;
  std::optional<Type> type;
  Distribution distribution;
  ContextOptions context;
  bool tf32 = false;
  bool no_refine = false;
  bool check = false;
  bool json = false;
  std::optional<bool> progress;
  PlanRequest plan;
};

/// Returns nothing if it has printed the help or the version. Throws `InvalidArgument` for bad usage.
std::optional<Arguments> parse_arguments(const Launch& launch, int argc, const char* const* argv);

}  // namespace tegula::cli
