#include "tools/cli/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <iostream>
#include <utility>

#include <tegula/error.hpp>
#ifdef TEGULA_MPI
#include <tegula/mpi.hpp>
#endif

namespace tegula::cli {
namespace {

/// The rank that a launcher gave this process, or null if none started it. SLURM_PROCID would not do: a batch script
/// has it too.
const char* launcher_rank() {
  constexpr std::array variables{"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",   "PMI_ID",
                                 "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "ALPS_APP_PE"};
  const auto* const found = std::ranges::find_if(variables, [](const char* name) { return std::getenv(name); });
  return found == variables.end() ? nullptr : std::getenv(*found);
}

}  // namespace

// A launcher may give each rank a terminal of its own, wherever the output then goes.
bool Launch::on_terminal() const { return !launched_ && ::isatty(STDOUT_FILENO) != 0; }

void Launch::print(std::string_view text) const {
  erase_shown();
  if (is_root()) std::cout << text;
}

void Launch::say(std::string_view line) const {
  erase_shown();
  if (is_root()) std::cerr << "tegula: " + std::string(line) + '\n';
}

// Wrapping is off meanwhile, since a return goes back one line only.
void Launch::show(std::string_view line) const {
  std::cerr << "\r\x1b[?7l" + std::string(line) + "\x1b[K\x1b[?7h";
  showing_ = true;
}

void Launch::erase_shown() const {
  if (std::exchange(showing_, false)) std::cerr << "\r\x1b[K";
}

void Launch::flush() const {
  erase_shown();
  if (gather(std::cout.flush().fail() ? 1 : 0).front() != 0) throw ResourceError("cannot write to standard output");
}

#ifdef TEGULA_MPI

namespace {

template <class Number>
void reduce_to_largest(const Context& context, std::span<Number> values, MPI_Datatype type) {
  while (context.ranks() > 1 && !values.empty()) {
    const std::size_t count = std::min<std::size_t>(values.size(), INT_MAX);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(count), type, MPI_MAX, MPI_COMM_WORLD);
    values = values.subspan(count);
  }
}

}  // namespace

void keep_largest(const Context& context, std::span<int> values) { reduce_to_largest(context, values, MPI_INT); }

void keep_largest(const Context& context, std::span<double> values) { reduce_to_largest(context, values, MPI_DOUBLE); }

Launch::Launch() : launched_(launcher_rank() != nullptr) {
  if (!launched_) return;
  // A rank that spins in a collective would take the core from any other that shares it.
  ::setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);  // For StarPU-MPI.
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
}

Launch::~Launch() {
  if (!launched_) return;
  // The launcher kills all ranks once one has failed, so none may leave before rank 0 has said why.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

Context Launch::context(const ContextOptions& options) const {
  return launched_ ? Context(MPI_COMM_WORLD, options) : Context(options);
}

std::vector<int> Launch::gather(int value) const {
  std::vector<int> values(static_cast<std::size_t>(ranks_), value);
  if (launched_) MPI_Allgather(&value, 1, MPI_INT, values.data(), 1, MPI_INT, MPI_COMM_WORLD);
  return values;
}

std::string Launch::broadcast(std::string text) const {
  if (!launched_) return text;
  const int size = gather(static_cast<int>(text.size())).front();
  text.resize(static_cast<std::size_t>(size));
  MPI_Bcast(text.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

void Launch::abort(std::string_view reason, int status) const {
  erase_shown();
  std::cerr << "tegula: " << reason << '\n';
  if (launched_) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

#else

void keep_largest(const Context& /*context*/, std::span<int> /*values*/) {}

void keep_largest(const Context& /*context*/, std::span<double> /*values*/) {}

Launch::Launch() : launched_(launcher_rank() != nullptr) {}

Launch::~Launch() = default;

Context Launch::context(const ContextOptions& options) const {
  // Each process would do the whole job, and all would write the same files.
  if (launched_ && std::string_view(launcher_rank()) != "0") {
    throw InvalidArgument("this build has no MPI, so it runs on one process only");
  }
  return Context(options);
}

std::vector<int> Launch::gather(int value) const { return std::vector<int>(static_cast<std::size_t>(ranks_), value); }

std::string Launch::broadcast(std::string text) const { return text; }

void Launch::abort(std::string_view reason, int status) const {
  say(reason);
  std::_Exit(status);
}

#endif

}  // namespace tegula::cli
