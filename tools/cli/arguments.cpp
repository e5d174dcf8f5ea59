#include "tools/cli/arguments.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <charconv>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tegula::cli {
namespace {

/// A decimal number of at least `least`, and nothing else. CLI11 would read 010 as octal.
template <class Number>
std::optional<Number> to_number(std::string_view text, Number least) {
  Number value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc{} || stop != end || value < least) return std::nullopt;
  return value;
}

std::optional<double> to_tolerance(std::string_view text) {
  const auto value = to_number(text, 0.0);
  return value && *value < 1 ? value : std::nullopt;
}

std::optional<Grid> to_grid(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const auto rows = to_number(text.substr(0, cross), 1);
  const auto cols = to_number(text.substr(cross + 1), 1);
  if (!rows || !cols) return std::nullopt;
  return Grid{.rows = *rows, .cols = *cols};
}

/// Two numbers with a colon between them, in ascending order and of at least `least`.
template <class Range, class Number>
std::optional<Range> to_range(std::string_view text, Number least) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto low = to_number(text.substr(0, colon), least);
  const auto high = to_number(text.substr(colon + 1), least);
  return low && high && *low <= *high ? std::optional(Range{*low, *high}) : std::nullopt;
}

/// An option whose text `convert` turns into a value, or into nothing if it is not what is `expected`.
template <class Target, class Convert>
CLI::Option* add_value(CLI::App& app, const std::string& flag, Target& target, const Convert& convert,
                       const std::string& expected, const std::string& help) {
  const auto store = [flag, convert, expected, &target](const std::string& text) {
    const auto value = convert(text);
    if (!value) throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", flag, expected, text));
    const auto& converted = *value;
    target = converted;
  };
  return app.add_option_function<std::string>(flag, store, help);
}

template <std::integral I, class Target>
CLI::Option* add_count(CLI::App& app, const std::string& flag, Target& target, I least, const std::string& help) {
  const auto convert = [least](std::string_view text) { return to_number(text, least); };
  return add_value(app, flag, target, convert, fmt::format("a whole number of at least {}", least), help)
      ->type_name("N");
}

template <class Choice, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Target& target,
                        const std::vector<std::pair<std::string_view, Choice>>& choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += fmt::format("{}{}", names.empty() ? "" : "|", choice.first);
  const auto convert = [choices](std::string_view text) -> std::optional<Choice> {
    for (const auto& [word, choice] : choices) {
      if (word == text) return choice;
    }
    return std::nullopt;
  };
  return add_value(app, flag, target, convert, names, help)->type_name(names);
}

template <class Target>
CLI::Option* add_file(CLI::App& app, const std::string& flag, Target& target, const std::string& help) {
  const auto convert = [](const std::string& text) { return text.empty() ? std::nullopt : Output(text); };
  return add_value(app, flag, target, convert, "a file name", help)->type_name("FILE");
}

void add_tolerance(CLI::App& app, const std::string& flag, std::optional<double>& target, const std::string& help) {
  add_value(app, flag, target, &to_tolerance, "a number of at least 0 and below 1", help)->type_name("X");
}

void add_uplo(CLI::App& app, Arguments& args) {
  add_choice<Uplo>(app, "--uplo", args.uplo, {{"lower", Uplo::lower}, {"upper", Uplo::upper}},
                   "Read only this triangle (default: both, which must agree)");
}

CLI::App& add_command(CLI::App& app, const std::string& word, Command command, Arguments& args,
                      const std::string& help) {
  return *app.add_subcommand(word, help)->callback([&args, command] { args.command = command; });
}

void add_json(CLI::App& app, Arguments& args) {
  app.add_flag("--json", args.json, "Print one JSON object on stdout, and nothing else");
}

void add_shared_options(CLI::App& app, Arguments& args) {
  add_count(app, "--cpus", args.context.cpus, 0,
            "Worker threads on each rank (default: TEGULA_CPUS, OMP_NUM_THREADS, or its cores)");
  add_count(app, "--gpus", args.context.gpus, 0,
            "GPUs on each rank (default: TEGULA_GPUS, or a share of the visible ones)");
  add_json(app, args);
}

void add_problem_options(CLI::App& app, Arguments& args) {
  std::vector<std::pair<std::string_view, Type>> types;
  for (const Type type : {Type::f32, Type::f64, Type::c64, Type::c128}) types.emplace_back(name(type), type);
  add_choice(app, "--type", args.type, types, "The type to compute in (default: that of the input, or f64)");
  add_count(app, "--tile", args.distribution.tile, Index{1}, "The order of a tile (default: chosen)");
  add_value(app, "--grid", args.distribution.grid, &to_grid, "PxQ, such as 2x3", "The grid of ranks (default: chosen)")
      ->type_name("PxQ");
  app.add_flag_callback(
      "--progress", [&args] { args.progress = true; }, "Report progress on stderr, even if that is no terminal");
  app.add_flag_callback("--no-progress", [&args] { args.progress = false; }, "Show no progress bar");
}

void add_run_options(CLI::App& app, Arguments& args) {
  add_problem_options(app, args);
  add_file(app, "--trace", args.trace, "Write a timeline of all workers and ranks, for Perfetto");
  add_shared_options(app, args);
}

void add_routine_options(CLI::App& app, Arguments& args) {
  app.add_flag("--check", args.check, "Report scaled residuals; under 30 is accurate");
  add_run_options(app, args);
}

void add_tf32(CLI::App& app, Arguments& args) {
  app.add_flag("--tf32", args.tf32, "Let GPUs round the updates of an f32 or c64 factorization to TF32");
}

void add_qr(CLI::App& app, Arguments& args) {
  CLI::App& qr = add_command(app, "qr", Command::qr, args, "Factor A = Q R; prints R if no output is named");
  add_file(qr, "A", args.a, "The matrix")->required();
  add_file(qr, "--q", args.q, "Write Q");
  add_file(qr, "--r", args.r, "Write R");
  add_file(qr, "--perm", args.perm, "Write the order of the columns, from zero: A[:, perm] = Q R");
  qr.add_flag("--full", args.full, "Make Q square, and R the shape of A");
  add_choice<QrMethod>(
      qr, "--method", args.qr_method,
      {{"auto", QrMethod::automatic},
       {"householder", QrMethod::householder},
       {"tsqr", QrMethod::tsqr},
       {"givens", QrMethod::givens},
       {"pivoted", QrMethod::pivoted}},
      "The algorithm (default: pivoted with --perm, else TSQR for a tall, narrow or small matrix, else Householder)");
  add_count(qr, "--seed", args.seed, std::uint64_t{0}, "Of the random sketch that chooses the pivots (default: 0)");
  add_tf32(qr, args);
  add_routine_options(qr, args);
}

void add_solve(CLI::App& app, Arguments& args) {
  CLI::App& solve = add_command(app, "solve", Command::solve, args,
                                "Solve A X = B, or find the least-squares solution of least norm");
  add_file(solve, "A", args.a, "The matrix; a singular square one needs --method pivoted or svd")->required();
  add_file(solve, "B", args.b, "The right-hand sides, one in each column")->required();
  add_file(solve, "-o,--output", args.x, "Write X instead of printing it");
  add_choice<SolveMethod>(solve, "--method", args.solve_method,
                          {{"auto", SolveMethod::automatic},
                           {"lu", SolveMethod::lu},
                           {"cholesky", SolveMethod::cholesky},
                           {"ldl", SolveMethod::ldl},
                           {"qr", SolveMethod::qr},
                           {"pivoted", SolveMethod::pivoted},
                           {"svd", SolveMethod::svd},
                           {"mixed", SolveMethod::mixed}},
                          "The algorithm (default: the fastest that is accurate for A)");
  add_tolerance(solve, "--rank-tolerance", args.rank_tolerance,
                "Singular values up to X times the largest count as zero (default: what rounding has lost)");
  solve.add_flag("--no-refine", args.no_refine, "Take the first solution, with LAPACK's speed and accuracy");
  add_tf32(solve, args);
  add_routine_options(solve, args);
}

template <class Method>
void add_spectral_options(CLI::App& app, Arguments& args, Method& method) {
  add_choice<Method>(
      app, "--method", method,
      {{"auto", Method::automatic},
       {"two-stage", Method::two_stage},
       {"krylov", Method::krylov},
       {"jacobi", Method::jacobi}},
      "The algorithm (default: Krylov for a few values at an end, else two stages; for a batch the fastest)");
  add_choice<Placement>(app, "--placement", args.placement,
                        {{"auto", Placement::automatic}, {"host", Placement::host}, {"device", Placement::device}},
                        "Where the tridiagonal or bidiagonal matrix is solved (default: on the GPUs, if any)");
  add_tolerance(app, "--tolerance", args.tolerance,
                "Krylov stops at residuals of X times the norm (default: by rounding)");
  add_file(app, "--start", args.start, "Krylov starts from these, as --vectors or --vh has written them");
  add_tolerance(app, "--relative-tolerance", args.jacobi.relative_tolerance,
                "Jacobi leaves a pair with at most this cosine (default: by rounding)");
  const auto to_size = [](std::string_view text) { return to_number(text, 0.0); };
  add_value(app, "--absolute-tolerance", args.jacobi.absolute_tolerance, to_size, "a number of at least 0",
            "Jacobi leaves an entry, or in an SVD a column, of at most this size (default: 0)")
      ->type_name("X");
  add_count(app, "--max-sweeps", args.jacobi.max_sweeps, 0, "The most sweeps of Jacobi's method (default: 100)");
}

void add_eigh(CLI::App& app, Arguments& args) {
  CLI::App& eigh = add_command(app, "eigh", Command::eigh, args,
                               "Solve A x = lambda x for a Hermitian A; prints the values if no output is named");
  add_file(eigh, "A", args.a, "The matrix")->required();
  add_file(eigh, "--values", args.values, "Write the eigenvalues, in ascending order");
  add_file(eigh, "--vectors", args.vectors, "Write the eigenvectors, one in each column");
  add_file(eigh, "--b", args.b, "Solve A x = lambda B x, for this positive definite B");
  add_tolerance(eigh, "--b-tolerance", args.b_tolerance,
                "Leave out the directions in which B, scaled to a unit diagonal, is under X");
  add_uplo(eigh, args);
  const auto to_places = [](std::string_view text) { return to_range<IndexRange>(text, Index{0}); };
  const auto to_bounds = [](std::string_view text) {
    return to_range<ValueRange>(text, -std::numeric_limits<double>::infinity());
  };
  CLI::Option* index = add_value(eigh, "--index", args.subset, to_places, "I:J with 0 <= I <= J, such as 0:10",
                                 "Only the values I to J - 1, counted from zero")
                           ->type_name("I:J");
  add_value(eigh, "--range", args.subset, to_bounds, "LO:HI with LO <= HI, such as -inf:0.5",
            "Only the values above LO and up to HI")
      ->type_name("LO:HI")
      ->excludes(index);
  add_spectral_options(eigh, args, args.eigh_method);
  add_routine_options(eigh, args);
}

void add_svd(CLI::App& app, Arguments& args) {
  CLI::App& svd =
      add_command(app, "svd", Command::svd, args, "Factor A = U S V^H; prints the values if no output is named");
  add_file(svd, "A", args.a, "The matrix")->required();
  add_file(svd, "--values", args.values, "Write the singular values, in descending order");
  add_file(svd, "--u", args.u, "Write U, with a vector in each column");
  add_file(svd, "--vh", args.vh, "Write V^H, with a vector in each row");
  CLI::Option* full = svd.add_flag("--full", args.full, "Make U and V^H square");
  add_count(svd, "--largest", args.largest, Index{0}, "Only so many of the largest values")->excludes(full);
  add_spectral_options(svd, args, args.svd_method);
  add_routine_options(svd, args);
}

void add_polar(CLI::App& app, Arguments& args) {
  CLI::App& polar = add_command(app, "polar", Command::polar, args, "Factor A = U H; prints U if no output is named");
  add_file(polar, "A", args.a, "The matrix")->required();
  add_file(polar, "--u", args.u, "Write U, the nearest matrix with orthonormal columns or rows");
  add_file(polar, "--h", args.h, "Write H, which is Hermitian and positive semidefinite");
  add_choice<Side>(polar, "--side", args.side, {{"right", Side::right}, {"left", Side::left}},
                   "Where H stands (default: right)");
  add_routine_options(polar, args);
}

void add_function(CLI::App& app, Arguments& args) {
  CLI::App& function = add_command(app, "function", Command::function, args, "Find a function of a Hermitian matrix");
  add_choice<Function>(function, "F", args.function,
                       {{"sqrt", Function::sqrt},
                        {"inverse-sqrt", Function::inverse_sqrt},
                        {"exp", Function::exp},
                        {"log", Function::log}},
                       "The function")
      ->required();
  add_file(function, "A", args.a, "The matrix")->required();
  add_file(function, "-o,--output", args.x, "Write the result instead of printing it");
  add_uplo(function, args);
  add_run_options(function, args);
}

void add_pivoted_cholesky(CLI::App& app, Arguments& args) {
  CLI::App& cholesky =
      add_command(app, "pivoted-cholesky", Command::pivoted_cholesky, args,
                  "Factor a semidefinite A[perm, perm] = L L^H; prints the pivots if no output is named");
  add_file(cholesky, "A", args.a, "The matrix")->required();
  add_file(cholesky, "--l", args.l, "Write L, with a column for each pivot");
  add_file(cholesky, "--perm", args.perm, "Write the order of the rows, from zero");
  add_tolerance(cholesky, "--rank-tolerance", args.rank_tolerance,
                "Stop at pivots of X times the largest (default: what rounding has lost)");
  add_uplo(cholesky, args);
  add_routine_options(cholesky, args);
}

void add_plan(CLI::App& app, Arguments& args) {
  CLI::App& plan =
      add_command(app, "plan", Command::plan, args, "Predict a job's memory, messages and seconds, without running it");
  PlanOptions& options = args.plan.options;
  add_choice<Routine>(plan, "ROUTINE", args.plan.routine, {routines.begin(), routines.end()}, "With its default method")
      ->required();
  add_count(plan, "M", args.plan.rows, Index{0}, "The rows of A")->required();
  add_count(plan, "N", args.plan.cols, Index{0}, "Its columns (default: M)");
  plan.add_flag("--vectors", options.vectors, "Also the thin Q, the eigenvectors, or the thin U and V^H");
  add_count(plan, "--rhs", options.right_hand_sides, Index{0}, "The right-hand sides of a solve (default: 1)");
  add_count(plan, "--ranks", options.ranks, 1, "The ranks of the job (default: those of the grid, or 1)");
  plan.add_option("--machine", args.plan.machine,
                  "Forecast the seconds on here, cluster, gpu-node or the machine in a JSON file")
      ->type_name("NAME|FILE");
  add_count(plan, "--cpus", args.plan.cpus, 1, "Cores on each rank (default: the machine's, or 1)");
  add_count(plan, "--gpus", args.plan.gpus, 0, "GPUs on each rank (default: the machine's, or 0)");
  add_count(plan, "--rank", options.rank, 0, "Only the figures of this rank, which is far quicker on a large grid");
  add_problem_options(plan, args);
  add_json(plan, args);
}

void refuse_idle_options(const CLI::App& command, const Arguments& args) {
  const auto only = [&](const std::string& flag, bool applies, std::string_view purpose) {
    const CLI::Option* const option = command.get_option_no_throw(flag);
    if (option != nullptr && option->count() > 0 && !applies)
      throw InvalidArgument(fmt::format("{} is only for {}", flag, purpose));
  };
  only("--seed", args.qr_method == QrMethod::pivoted, "the method pivoted");
  only("--b-tolerance", !args.b.empty(), "a problem with --b");
  for (const char* flag : {"--start", "--tolerance"})
    only(flag, args.largest || std::holds_alternative<IndexRange>(args.subset), "--index or --largest");
  if (args.command != Command::plan) return;
  const Routine routine = args.plan.routine;
  only("--rhs", routine == Routine::solve, "solve");
  only("--vectors", routine == Routine::qr || routine == Routine::eigh || routine == Routine::svd, "qr, eigh and svd");
}

}  // namespace

std::optional<Arguments> parse_arguments(const Launch& launch, int argc, const char* const* argv) {
  Arguments args;
  CLI::App app("Dense matrix factorizations on cores, GPUs and, under mpirun, all ranks.", "tegula");
  app.footer(
      "Files are Matrix Market (.mtx, .mm), NumPy (.npy) or delimited text (.csv, .tsv, .txt, .dat).\n"
      "An input may be compressed with gzip, as in a.mtx.gz.\n"
      "A .npy array of three dimensions is a batch of matrices, and its results gain the same leading axis.\n"
      "Exit status: 0 done, 1 no answer, 2 bad usage or input, 3 out of memory or another resource.");
  app.set_version_flag("--version", [] { return "tegula " + build_info().version; });
  app.require_subcommand(0, 1);  // With a minimum, CLI11 would not name a misspelt command.
  add_qr(app, args);
  add_solve(app, args);
  add_eigh(app, args);
  add_svd(app, args);
  add_polar(app, args);
  add_function(app, args);
  add_pivoted_cholesky(app, args);
  add_plan(app, args);
  add_shared_options(add_command(app, "info", Command::info, args, "Show the build, and its cores, GPUs and ranks"),
                     args);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    launch.print(text.str());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string command = chosen.empty() ? "" : chosen.front()->get_name() + " ";
    throw InvalidArgument(fmt::format("{}; see tegula {}--help", error.what(), command));
  }
  if (app.get_subcommands().empty())
    throw InvalidArgument(
        "name a command: qr, solve, eigh, svd, polar, function, pivoted-cholesky, plan or info; see tegula --help");
  if (args.perm && args.qr_method == QrMethod::automatic) args.qr_method = QrMethod::pivoted;
  refuse_idle_options(*app.get_subcommands().front(), args);
  return args;
}

}  // namespace tegula::cli
