// What a call did.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tegula/distribution.hpp>

namespace tegula {

/// Stages overlap, so each counts from the end of the one before it to its own, on the slowest rank.
struct Stage {
  std::string name;
  double seconds = 0;
};

/// The same on every rank. Counts are summed over the ranks.
struct Report {
  std::string method;
  TileSize tile;
  Grid grid;
  double seconds = 0;  ///< On the slowest rank, with every copy and check.
  std::int64_t cpu_tasks = 0;
  std::int64_t cuda_tasks = 0;
  std::int64_t messages = 0;  ///< Tiles sent between ranks.
  std::int64_t bytes_sent = 0;
  bool tf32 = false;            ///< Whether any product was rounded to TF32.
  std::vector<Stage> stages{};  ///< Empty for a routine of one stage.
  int sweeps = 0;  ///< Those of Jacobi's method that rotated anything; for a batch, the most of any matrix.
  /// The most bytes that the context's matrices and workspace took on the host at any time: summed, and on the rank
  /// that took the most. The caller's own arrays are not counted.
  std::int64_t memory = 0;
  std::int64_t most_memory = 0;

  /// What the tiles and the kind of workers have decided.
  struct Schedule {
    Index panel = 0;      ///< The widest panel of a QR, an LU or a Cholesky; zero if there was none.
    Index bandwidth = 0;  ///< That of a two-stage reduction; zero if there was none.
    bool packed = false;  ///< Whether each panel was packed once for all its products.
  };
  Schedule schedule{};

  /// The products with a block of vectors that Krylov's method took, also if it gave way to another.
  int krylov_steps = 0;
  /// Whether a complex matrix had no imaginary parts, and was worked on in a real copy.
  bool real_arithmetic = false;
};

}  // namespace tegula
