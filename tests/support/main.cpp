// The test program. Beside GoogleTest's flags it takes
//   --mpi          to span the ranks of mpirun, after a plain MPI_Init;
//   --gpus=N       for each rank; without it none are used;
//   --cpus=N       0 keeps the work on the GPUs;
//   --alternate    to deal tasks to cores and GPUs in turn, whatever they cost.
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <span>

#include "runtime/context/context_impl.hpp"
#include "runtime/device/devices.hpp"
#include "tests/support/setup.hpp"

#ifdef TEGULA_MPI
#include <tegula/mpi.hpp>
#endif

namespace tegula::test {
namespace {

constexpr int skipped = 77;

struct Setup {
  bool mpi = false;
  bool alternate = false;
  bool check_messages = false;
  ContextOptions options{.gpus = 0};
  std::optional<Context> context;
  std::filesystem::path scratch;
} setup;

/// Ranks other than the first speak only of failures.
class FailuresOnly : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::printf("rank %d: %s:%d: %s\n", ctx().rank(), result.file_name(), result.line_number(), result.message());
  }
};

void parse(std::span<char*> arguments) {
  for (const std::string argument : arguments) {
    if (argument == "--mpi") setup.mpi = true;
    if (argument == "--alternate") setup.alternate = true;
    if (argument == "--check-messages") setup.check_messages = true;
    if (argument.starts_with("--gpus=")) setup.options.gpus = std::stoi(argument.substr(7));
    if (argument.starts_with("--cpus=")) setup.options.cpus = std::stoi(argument.substr(7));
  }
}

int run() {
  if (setup.options.gpus > detail::devices::count()) {
    std::puts("skipped: there are too few GPUs");
    return skipped;
  }
  setup.context = make_context(setup.options);
  ctx().impl()->alternate_devices = setup.alternate;
  ctx().impl()->checks_messages |= setup.check_messages;

  std::array<Index, 1> id{getpid()};
  ctx().impl()->ranks().max(id);
  setup.scratch = std::filesystem::temp_directory_path() / ("tegula-test-" + std::to_string(id[0]));
  std::filesystem::create_directories(setup.scratch);

  if (ctx().rank() != 0) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailuresOnly);
  }
  const int status = RUN_ALL_TESTS();
  ctx().impl()->ranks().max(id);
  if (ctx().rank() == 0) std::filesystem::remove_all(setup.scratch);
  return status;
}

#ifdef TEGULA_MPI
/// Also shows that objects may outlive MPI, and that a call then fails cleanly.
int run_on_ranks() {
  MPI_Init(nullptr, nullptr);
  const int status = run();
  if (status == skipped) return MPI_Finalize() + skipped;
  const auto survivor = qr(random<double>(ctx(), 20, 20, 1, small_tiles()));
  MPI_Finalize();
  try {
    (void)survivor.r();
  } catch (const InvalidArgument&) {
    return status;
  }
  return ctx().ranks() == 1 ? status : 1;
}
#endif

}  // namespace

const Context& ctx() { return setup.context.value(); }  // NOLINT(bugprone-unchecked-optional-access)
ContextOptions options() { return setup.options; }
const std::filesystem::path& scratch_folder() { return setup.scratch; }

Context make_context(const ContextOptions& options) {
#ifdef TEGULA_MPI
  if (setup.mpi) return Context(MPI_COMM_WORLD, options);
#endif
  return Context(options);
}

bool is_quick() { return ctx().ranks() == 1 && ctx().gpus() == 0; }

std::vector<Grid> grids() {
  std::vector<Grid> all;
  for (int rows = 1; rows <= ctx().ranks(); ++rows) {
    if (ctx().ranks() % rows == 0) all.push_back({rows, ctx().ranks() / rows});
  }
  return all;
}

Distribution small_tiles(TileSize tile) { return {tile, grids()[grids().size() / 2]}; }

void expect_placed(const Report& report) {
  if (ctx().gpus() == 0) {
    EXPECT_EQ(report.cuda_tasks, 0);
  } else if (ctx().cpus() == 0) {
    EXPECT_GT(report.cuda_tasks, report.cpu_tasks);
  } else if (setup.alternate) {
    EXPECT_GT(report.cuda_tasks, 0);
  }
  EXPECT_GT(report.cpu_tasks, 0);
}

}  // namespace tegula::test

int main(int argc, char** argv) try {
  testing::InitGoogleMock(&argc, argv);
  tegula::test::parse({argv, static_cast<std::size_t>(argc)});
#ifdef TEGULA_MPI
  if (tegula::test::setup.mpi) return tegula::test::run_on_ranks();
#endif
  return tegula::test::run();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
