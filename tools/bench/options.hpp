// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tegula/context.hpp>
#include <tegula/distribution.hpp>

#include "input.hpp"

namespace bench {

struct Job;

struct Options {
  const Job* job = nullptr;
  std::vector<Shape> shapes;
  std::vector<Type> types;
  int repeats = 5;
  bool quick = false;       ///< Whether large problems go without a run to warm up.
  Index count = 100000;     ///< Of the matrices in a batch.
  int lowest_percent = 20;  ///< Of the pairs of a generalized eigenproblem.
  Index few = 10;
  tg::TileSize tile;
  tg::Grid grid;
  tg::ContextOptions context;
  bool tf32 = false;
  bool host_arrays = false;          ///< Whether inputs start and results end in pageable host memory, even with a GPU.
  std::vector<std::string> only;     ///< The libraries and routines that run. Empty stands for all.
  std::vector<std::string> lapacks;  ///< The paths of further libraries.
  bool json = false;
};

/// Returns nothing if only help was asked for, which rank 0 prints. Throws `tg::InvalidArgument` on bad usage.
std::optional<Options> parse_options(int argc, const char* const* argv, int rank);

}  // namespace bench
