#include "tiles/defaults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>

#include <tegula/error.hpp>

namespace tegula::detail {
namespace {

/// What one kind of worker likes.
struct Preferences {
  Index narrowest;       ///< Below this width the runtime's cost per task shows.
  Index widest;          ///< Beyond it products gain nothing, and parallelism is lost.
  Index step;            ///< Widths are multiples of the register tiles of common GEMM kernels.
  Index tallest;         ///< A BLAS repacks one operand for each call, so products like tall tiles.
  Index skinny_bytes;    ///< The most, and 32 times the least, in a tile of whole rows.
  Index flat_bytes;      ///< The most, and 8 times the least, in a tile of whole columns that are very short.
  Index fewest_workers;  ///< Machines up to this size get the same tiles, and so the same bits.
};

constexpr Preferences for_cores{48, 384, 48, 4096, Index{15} << 19, Index{1} << 19, 4};
constexpr Preferences for_gpus{1024, 2048, 512, 65536, Index{256} << 20, Index{256} << 20, 1};

/// Tasks per worker that a step of an algorithm should have.
constexpr Index slack = 2;

Index round_up(Index value, Index step) { return (value + step - 1) / step * step; }

/// The grid that minimises the data crossing its rows and columns. Of equals, the flatter keeps panels more local.
Grid choose_grid(int ranks, Shape shape) {
  if (is_tall_and_skinny(shape)) return {ranks, 1};
  const auto traffic = [&](int p) {
    return (static_cast<double>(shape.rows) / p) + (static_cast<double>(shape.cols) * p / ranks);
  };
  int best = 1;
  for (int p = 2; p <= ranks; ++p) {
    if (ranks % p == 0 && traffic(p) < 0.9 * traffic(best)) best = p;
  }
  return {best, ranks / best};
}

/// One core is done with a matrix of a few megabytes sooner than several ranks have passed its panels round.
std::optional<TileSize> whole_tile(const ContextImpl& context, Grid wanted, Shape shape, std::size_t element) {
  if (context.totals().gpus > 0 || (wanted != Grid{} && wanted != Grid{1, 1})) return std::nullopt;
  if (is_small(shape, element)) return small_order;
  constexpr Index longest = 2 * small_order;
  constexpr double most_bytes = 3e6;
  const bool fits =
      std::max(shape.rows, shape.cols) <= longest && shape.area() * static_cast<double>(element) <= most_bytes;
  if (fits && wanted == Grid{} && context.ranks().size() > 1) return longest;
  return std::nullopt;
}

TileSize choose_tile(const ContextImpl::Totals& totals, Grid grid, Shape shape, Index element) {
  const Preferences& likes = totals.gpus > 0 ? for_gpus : for_cores;
  const Index workers = std::max(likes.fewest_workers, totals.gpus > 0 ? totals.gpus : totals.cpus);
  // A task may hold a column of tiles, and several tasks must fit under a cap on device memory.
  const Index most_entries = std::max<Index>(totals.device_memory / 64 / element, 1024);

  if (is_tall_and_skinny(shape)) {
    const Index most = std::min(likes.skinny_bytes / element, most_entries) / std::max<Index>(shape.cols, 1);
    const Index wanted = std::max<Index>(std::clamp(shape.rows / (slack * workers), most / 32, most), 1);
    const Index count =
        round_up(std::max<Index>((shape.rows + wanted - 1) / wanted, 1), grid.rows);  // Alike on all ranks.
    const Index rows = (shape.rows + count - 1) / count;
    // An odd multiple keeps the columns of a tile out of each other's way in the cache.
    return {round_up(std::max(rows, (8 * shape.cols) + 1), 64) | 64, std::max(shape.cols, 2 * likes.narrowest)};
  }

  // A few rows make tiles of a usual width too small to be worth a task.
  if (is_short_and_wide(shape) && shape.rows > 0 && grid.rows == 1) {
    const Index most = std::min(likes.flat_bytes / element, most_entries) / shape.rows;
    const Index cols = std::min(most, std::max(shape.cols / (slack * workers), most / 8)) / likes.step * likes.step;
    if (cols > likes.widest) return {round_up(shape.rows, likes.step), cols};
  }

  // A GPU owns whole columns, and updates each by one product. It needs eight of them to stay evenly loaded.
  if (totals.gpus > 0 && grid.rows == 1) {
    const Index narrowest = shape.cols < 4 * likes.widest ? likes.narrowest : likes.step;
    const Index even =
        std::clamp(shape.cols / (4 * slack * totals.gpus) / likes.step * likes.step, narrowest, likes.widest);
    const Index cols = std::min(even, static_cast<Index>(std::sqrt(static_cast<double>(most_entries))));
    return {std::max(round_up(std::min({shape.rows, likes.tallest, most_entries / cols}), cols), cols), cols};
  }

  // Ranks cannot take over each other's work, so each needs many columns of tiles to stay evenly loaded.
  // Past half the widest they grow more slowly, since the first panel and the last steps leave workers idle.
  const Index even = shape.cols / (4 * slack * grid.cols);
  // In one row of ranks, each holds three whole panels at a time, which should be under a third of its own columns.
  const bool in_a_row = grid.rows == 1;
  const Index share = std::max(in_a_row && grid.cols > 1 ? 0 : std::min(even, likes.widest / 2), even * 4 / 7);
  // There, what cores and ranks pass to each other costs more than narrow tiles gain.
  const Index narrowest = likes.narrowest * (in_a_row ? 3 : 1);
  Index cols = round_up(std::clamp(share, narrowest, likes.widest), likes.step);
  cols = std::min(cols, static_cast<Index>(std::sqrt(static_cast<double>(most_entries))));
  if (grid.rows > 1) return cols;  // Square tiles keep the rows of the grid evenly loaded as a factorization shrinks.

  Index down = std::max<Index>(1, slack * workers * cols / std::max(cols, shape.cols) / 2);
  // A task of the next panel's update must be short beside a step's work for one core. Narrower tiles than this would
  // leave the reductions to a band waiting for the one thread that submits them.
  if (const Index cores = totals.cpus / grid.cols; cores > likes.fewest_workers) {
    cols = std::min(cols, std::max(likes.widest / 2, round_up(shape.cols * 3 / 4 / totals.cpus, likes.step)));
    down = std::max(down, std::min(cores / 2, shape.rows / (2 * cols)));
  }
  const Index rows = std::min({likes.tallest, shape.rows / down, most_entries / cols});
  return {round_up(std::max(rows, cols), cols), cols};
}

}  // namespace

bool is_tall_and_skinny(Shape shape) {
  // The leaves of TSQR are fast while a few of them fit the cache, and its merges cost little once it has enough rows.
  return shape.cols <= 512 && shape.rows >= shape.cols * std::max<Index>(8, shape.cols * shape.cols / 5000);
}

void check(const Distribution& d, int ranks) {
  if (std::min(d.tile.rows, d.tile.cols) < 0 || std::max(d.tile.rows, d.tile.cols) > INT_MAX) {
    throw InvalidArgument(
        fmt::format("the tile size is {} x {}, but must be from 1 to {}", d.tile.rows, d.tile.cols, INT_MAX));
  }
  const Index places = Index{d.grid.rows} * d.grid.cols;
  if (d.grid != Grid{} && (std::min(d.grid.rows, d.grid.cols) < 1 || places > ranks)) {
    throw InvalidArgument(fmt::format("a {} x {} grid cannot be made of {} rank{}", d.grid.rows, d.grid.cols, ranks,
                                      ranks == 1 ? "" : "s"));
  }
  if (std::min(d.source_row, d.source_col) < 0 || d.source_row >= std::max(d.grid.rows, 1) ||
      d.source_col >= std::max(d.grid.cols, 1)) {
    throw InvalidArgument(fmt::format("the source ({}, {}) is outside the {} x {} grid", d.source_row, d.source_col,
                                      d.grid.rows, d.grid.cols));
  }
  std::vector<int> named = d.ranks;
  std::ranges::sort(named);
  if (!named.empty() && (std::ssize(named) != places || named.front() < 0 || named.back() >= ranks ||
                         std::ranges::adjacent_find(named) != named.end())) {
    throw InvalidArgument(fmt::format("the rank map of a {} x {} grid must name {} different ranks below {}",
                                      d.grid.rows, d.grid.cols, places, ranks));
  }
}

Distribution complete(Distribution wanted, const ContextImpl& context, Shape shape, std::size_t element) {
  check(wanted, context.ranks().size());
  const auto whole = whole_tile(context, wanted.grid, shape, element);
  if (wanted.grid == Grid{}) wanted.grid = choose_grid(context.ranks().size(), shape);
  const TileSize chosen =
      whole ? *whole : choose_tile(context.totals(), wanted.grid, shape, static_cast<Index>(element));
  if (wanted.tile.rows == 0) wanted.tile.rows = chosen.rows;
  if (wanted.tile.cols == 0) wanted.tile.cols = chosen.cols;
  return wanted;
}

Distribution complete_for_batch(Distribution wanted, const ContextImpl& context, Shape shape, std::size_t element) {
  check(wanted, context.ranks().size());
  if (wanted.grid == Grid{}) wanted.grid = {1, context.ranks().size()};
  if (wanted.grid.rows > 1) wanted = {wanted.tile, {1, wanted.grid.rows * wanted.grid.cols}, 0, 0, wanted.ranks};
  wanted.tile.rows = std::max<Index>(shape.rows, 1);
  if (wanted.tile.cols != 0) return wanted;

  // A core's chunk is a millisecond of work or so, and fills the lanes of any vector if its matrices are small.
  const ContextImpl::Totals& totals = context.totals();
  const Index bytes = wanted.tile.rows * static_cast<Index>(element);
  const Index most = totals.gpus > 0 ? std::min(Index{128} << 20, totals.device_memory / 64) : Index{512} << 10;
  const Index tasks = totals.gpus > 0 ? slack * totals.gpus : 4 * slack * totals.cpus;
  wanted.tile.cols =
      round_up(std::max<Index>(std::min(shape.cols / tasks, most / bytes), 1), bytes <= most / 16 ? 16 : 1);
  return wanted;
}

Distribution overridden(Distribution base, TileSize tile, Grid grid) {
  if (tile.rows != 0) base.tile.rows = tile.rows;
  if (tile.cols != 0) base.tile.cols = tile.cols;
  return grid == Grid{} || grid == base.grid ? base : Distribution{base.tile, grid};
}

}  // namespace tegula::detail
