// What the command line asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <tegula/tegula.hpp>

#include "tools/cli/launch.hpp"

namespace tegula::cli {

enum class Command : std::uint8_t { qr, solve, eigh, svd, info };

/// A file to write, if one was named.
using Output = std::optional<std::filesystem::path>;

struct Arguments {
  Command command = Command::info;
  std::filesystem::path a;
  std::filesystem::path b;  ///< Empty if there is none.
  Output q;
  Output r;
  Output perm;
  Output x;
  Output values;
  Output vectors;
  Output u;
  Output vh;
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
  double rank_tolerance = SolveOptions{}.rank_tolerance;
  std::optional<Type> type;
  Distribution distribution;
  ContextOptions context;
  bool tf32 = false;
  bool check = false;
  bool json = false;
};

/// Returns nothing if it has printed the help or the version. Throws `InvalidArgument` for bad usage.
std::optional<Arguments> parse_arguments(const Launch& launch, int argc, const char* const* argv);

}  // namespace tegula::cli
