#include "ranks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <tegula/error.hpp>
#ifdef TEGULA_MPI
#include <tegula/mpi.hpp>
#endif

namespace bench {
namespace {

bool started_by_launcher() {
  constexpr std::array variables{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"};
  return std::ranges::any_of(variables, [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

#ifdef TEGULA_MPI

Ranks::Ranks() : launched_(started_by_launcher()) {
  if (!launched_) return;
  int provided = 0;
  // The level that StarPU-MPI needs makes ScaLAPACK pay for locks.
  const char* transport = std::getenv("TEGULA_TRANSPORT");
  const bool starpu = transport != nullptr && std::string_view(transport) == "starpu";
  MPI_Init_thread(nullptr, nullptr, starpu ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
}

Ranks::~Ranks() {
  if (launched_) MPI_Finalize();
}

tg::Context Ranks::context(const tg::ContextOptions& options) const {
  return launched_ ? tg::Context(MPI_COMM_WORLD, options) : tg::Context(options);
}

int Ranks::fortran_communicator() const { return launched_ ? MPI_Comm_c2f(MPI_COMM_WORLD) : 0; }

void Ranks::barrier() const {
  if (launched_) MPI_Barrier(MPI_COMM_WORLD);
}

double Ranks::max(double value) const {
  if (launched_) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

Vector Ranks::sum(Vector values) const {
  const int count = static_cast<int>(values.size());
  if (launched_) MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_C_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD);
  return values;
}

void Ranks::abort(int status) const {
  if (count_ > 1) MPI_Abort(MPI_COMM_WORLD, status);
}

#else

// NOLINTBEGIN(readability-convert-member-functions-to-static): the interface is that of the build with MPI.
Ranks::Ranks() : launched_(started_by_launcher()) {}
Ranks::~Ranks() = default;
tg::Context Ranks::context(const tg::ContextOptions& options) const {
  if (launched_) throw tg::InvalidArgument("this build has no MPI: run it without a launcher");
  return tg::Context(options);
}
int Ranks::fortran_communicator() const { return 0; }
void Ranks::barrier() const {}
double Ranks::max(double value) const { return value; }
Vector Ranks::sum(Vector values) const { return values; }
void Ranks::abort(int /*status*/) const {}
// NOLINTEND(readability-convert-member-functions-to-static)

#endif

double Ranks::sum(double value) const { return sum(Vector{value}).front().real(); }

}  // namespace bench
