#include "interop/scalapack/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <string>

namespace tegula::scalapack {
namespace {

/// It is under `any_count` for text that is no count.
int count_in(const char* variable) {
  const char* const value = std::getenv(variable);
  const std::string_view text = value == nullptr ? "" : value;
  int count = any_count;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (text.empty() || (error == std::errc() && end == text.end() && count >= 0)) return count;
  return any_count - 1;
}

/// The key of a communicator's context.
int context_key() {
  static const int key = [] {
    const auto forget = [](MPI_Comm, int, void* context, void*) {
      delete static_cast<Context*>(context);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr);
    return made;
  }();
  return key;
}

}  // namespace

Index Dealing::local(Index count) const {
  const Index cycle = block * places;
  const Index rest = std::max<Index>(count - first_block, 0);
  const Index before = block * ((place + places - source - 1) % places);
  return (place == source ? count - rest : 0) + (rest / cycle * block) +
         std::clamp<Index>((rest % cycle) - before, 0, block);
}

BlacsGrid::BlacsGrid(const Scalapack& scalapack, int context_handle) : handle(context_handle), scalapack_(scalapack) {
  scalapack.blacs_gridinfo(&handle, &rows, &cols, &row, &col);
}

// In Fortran, a system handle is MPI's own. In C it is an entry in a table of BLACS, which the program may hold too.
MPI_Comm BlacsGrid::communicator() const {
  constexpr int system_handle_of_grid = 10;
  int system_handle = 0;
  scalapack_.blacs_get(&handle, &system_handle_of_grid, &system_handle);
  return MPI_Comm_f2c(system_handle);
}

int BlacsGrid::least(int value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, communicator());
  return value;
}

Context BlacsGrid::context(bool verbose) const {
  MPI_Comm comm = communicator();
  void* kept = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, context_key(), static_cast<void*>(&kept), &found);
  if (found != 0) return *static_cast<Context*>(kept);

  const int cpus = count_in("TEGULA_CPUS");
  const int gpus = count_in("TEGULA_GPUS");
  const int megabytes = count_in("TEGULA_MEMORY");
  if (least(std::min({cpus, gpus, megabytes})) < any_count)
    throw ResourceError("TEGULA_CPUS, TEGULA_GPUS and TEGULA_MEMORY must be whole numbers");
  MPI_Comm by_rows = MPI_COMM_NULL;
  MPI_Comm_split(comm, 0, (row * cols) + col, &by_rows);
  const std::unique_ptr<MPI_Comm, decltype(&MPI_Comm_free)> freed(&by_rows, MPI_Comm_free);
  try {
    const Context made(
        by_rows,
        {.cpus = cpus, .gpus = gpus, .host_memory = megabytes < 0 ? 0 : static_cast<std::size_t>(megabytes) << 20});
    MPI_Comm_set_attr(comm, context_key(), new Context(made));
    if (verbose && is_first_process()) {
      fmt::print(stderr, "tegula: loaded; ranks: {}; on the first, cores: {}, GPUs: {}\n", made.ranks(), made.cpus(),
                 made.gpus());
    }
    return made;
  } catch (const InvalidArgument& error) {
    throw ResourceError(error.what());
  }
}

void BlacsGrid::report_argument(std::string_view routine, int position) const {
  std::string name(routine);
  for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  scalapack_.pxerbla(&handle, name.data(), &position, name.size());
}

}  // namespace tegula::scalapack
