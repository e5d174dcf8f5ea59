#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <tegula/error.hpp>

#include "jobs/jobs.hpp"

namespace bench {
namespace {

constexpr auto notes =
    R"(The peers are the linked LAPACK and those given with --lapack; under mpirun, ScaLAPACK and ELPA; with a GPU
and one rank, cuSOLVER (--gpus 0 for the CPU peers), and the data then lies on the device unless --host-arrays is given.
Peers get as many threads as Tegula has workers; use taskset to choose the cores.
Exit status: 1 a check failed; 2 bad usage; 3 another failure.)";

/// What needs more than CLI11's own conversion.
struct RawOptions {
  std::vector<Index> rows;
  std::vector<Index> cols;
  std::vector<std::string> types;
  std::string tile;
  std::string grid;
};

/// Reads "AxB", or "A" for both.
std::pair<int, int> parse_pair(std::string_view option, std::string_view text) {
  const auto positive = [&](std::string_view digits) {
    int value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end() || value < 1)
      throw tg::InvalidArgument(fmt::format("{}: expected positive numbers as in 2x3, not '{}'", option, text));
    return value;
  };
  const auto cross = text.find('x');
  return {positive(text.substr(0, cross)), positive(cross == std::string_view::npos ? text : text.substr(cross + 1))};
}

Type parse_type(std::string_view text) {
  for (const Type type : {Type::f32, Type::f64, Type::c64, Type::c128})
    if (tg::name(type) == text) return type;
  throw tg::InvalidArgument(fmt::format("--type: expected f32, f64, c64 or c128, not '{}'", text));
}

std::vector<Shape> pair_up(const Job& job, std::vector<Index> rows, const std::vector<Index>& cols) {
  if (rows.empty()) rows = {job.default_rows};
  if (rows.size() > 1 && cols.size() > 1 && rows.size() != cols.size())
    throw tg::InvalidArgument("--rows and --cols must be equally long, unless one has a single value");
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < std::max(rows.size(), cols.size()); ++i) {
    const Index m = rows[i % rows.size()];
    const Index n = cols.empty() ? job.default_cols(m) : cols[i % cols.size()];
    if (m != n && job.shapes == Shapes::square)
      throw tg::InvalidArgument(fmt::format("{} needs a square matrix, not {} x {}", job.name, m, n));
    if (m < n && job.shapes == Shapes::not_wide)
      throw tg::InvalidArgument(fmt::format("{} needs at least as many rows as columns, not {} x {}", job.name, m, n));
    shapes.push_back({m, n});
  }
  return shapes;
}

void declare(CLI::App& app, Options& options, RawOptions& raw) {
  const CLI::Range positive(1, std::numeric_limits<int>::max(), "POSITIVE");
  const CLI::Range count(0, std::numeric_limits<int>::max(), "COUNT");
  const auto list = [&app](const char* name, auto& values, const char* help) {
    return app.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  list("-m,--rows", raw.rows, "Rows; a list gives several sizes")->check(positive);
  list("-n,--cols", raw.cols, "Columns: one value, or one for each size")->check(positive);
  list("--type", raw.types, "A list of f32, f64, c64 and c128 (default: the job's)");
  app.add_option("--lowest", options.lowest_percent, "The percentage of its pairs that eigh-generalized finds")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  app.add_option("--few", options.few, "The largest values that pairs and triplets find")
      ->check(positive)
      ->capture_default_str();
  app.add_option("--count", options.count, "The matrices of a batch")->check(positive)->capture_default_str();
  app.add_option("--repeats", options.repeats, "Timed rounds")->check(positive)->capture_default_str();
  app.add_flag("--quick", options.quick, "Above order 2000, tune on a smaller matrix and time the very first run");
  app.add_option("--tile", raw.tile, "Tegula's tile size, N or RxC");
  app.add_option("--grid", raw.grid, "Tegula's grid of ranks, PxQ");
  app.add_option("--cpus", options.context.cpus, "Threads on each rank (default: one a core)")->check(count);
  app.add_option("--gpus", options.context.gpus, "GPUs on each rank (default: all)")->check(count);
  app.add_flag("--tf32", options.tf32, "Let Tegula and the reference GEMM round products to TF32");
  app.add_flag("--host-arrays", options.host_arrays, "Start and end in pageable host memory, and time the copies");
  list("--only", options.only, "The libraries and routines that run, as in tegula,geqrt");
  list("--lapack", options.lapacks, "The path of another shared LAPACK with 32-bit integers, such as libmkl_rt.so");
  app.add_flag("--json", options.json, "Print one JSON object instead of Markdown");
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv, int rank) {
  Options options;
  RawOptions raw;
  CLI::App app("Times Tegula and its peers on the same input, and checks their results.", "tegula-bench");
  app.footer(notes);
  app.fallthrough()->require_subcommand(1);
  declare(app, options, raw);
  for (const Job* job : jobs) {
    const Index rows = job->default_rows;
    const std::string defaults = fmt::format("{} x {} {}", rows, job->default_cols(rows), tg::name(job->default_type));
    app.add_subcommand(job->name, fmt::format("{} (default {})", job->summary, defaults))->callback([&options, job] {
      options.job = job;
    });
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    app.clear();  // Otherwise a job's help would leave out the options, which all jobs share.
    if (rank == 0) fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw tg::InvalidArgument(fmt::format("{} (see --help)", error.what()));
  }

  if (options.host_arrays && !options.job->takes_host_arrays)
    throw tg::InvalidArgument(fmt::format("{} does not take --host-arrays", options.job->name));
  options.shapes = pair_up(*options.job, raw.rows, raw.cols);
  for (const auto& type : raw.types) options.types.push_back(parse_type(type));
  if (options.types.empty()) options.types = {options.job->default_type};
  if (!raw.tile.empty()) options.tile = std::make_from_tuple<tg::TileSize>(parse_pair("--tile", raw.tile));
  if (!raw.grid.empty()) std::tie(options.grid.rows, options.grid.cols) = parse_pair("--grid", raw.grid);
  return options;
}

}  // namespace bench
