#include "runtime/comm/mpi/duplicate.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <numeric>
#include <random>
#include <tuple>
#include <utility>
#include <vector>

#include <tegula/error.hpp>

#include "runtime/context/fork.hpp"

namespace tegula::detail {
namespace {

using ById = std::map<std::uint64_t, MPI_Comm>;

struct Retired {
  std::mutex mutex;
  ById all;
};

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Collective. The ids of all ranks together.
std::vector<std::uint64_t> gather_ids(const ById& mine, MPI_Comm comm) {
  std::vector<std::uint64_t> ids;
  for (const auto& [id, retired] : mine) ids.push_back(id);
  const auto count = static_cast<int>(ids.size());
  std::vector<int> counts(static_cast<std::size_t>(size_of(comm)));
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm);
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<std::uint64_t> all(static_cast<std::size_t>(starts.back() + counts.back()));
  if (!all.empty())
    MPI_Allgatherv(ids.data(), count, MPI_UINT64_T, all.data(), counts.data(), starts.data(), MPI_UINT64_T, comm);
  return all;
}

/// Collective. All ranks go by the order of the ids. No lock is held meanwhile, since another thread may do the same.
void free_retired(MPI_Comm comm) {
  auto& retired = process_wide<Retired>();
  std::unique_lock lock(retired.mutex);
  ById mine = std::exchange(retired.all, {});
  lock.unlock();

  const std::vector<std::uint64_t> ids = gather_ids(mine, comm);
  for (auto& [id, old] : mine) {
    if (std::ranges::count(ids, id) == size_of(old)) MPI_Comm_free(&old);
  }
  std::erase_if(mine, [](const auto& entry) { return entry.second == MPI_COMM_NULL; });
  lock.lock();
  retired.all.merge(mine);
}

}  // namespace

Duplicate::Duplicate(MPI_Comm original) {
  if (MPI_Comm_dup(original, &comm_) != MPI_SUCCESS) throw ResourceError("MPI could not duplicate the communicator");
  // Ranks cannot agree on anything over a broken communicator, and must not go on with what it failed to carry.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  std::random_device random;
  id_ = std::uniform_int_distribution<std::uint64_t>()(random);
  MPI_Bcast(&id_, 1, MPI_UINT64_T, 0, comm_);
  free_retired(comm_);
}

void Duplicate::abort(const char* reason) const {
  constexpr int out_of_resources = 3;  // As on the command line.
  int rank = 0;
  MPI_Comm_rank(comm_, &rank);
  std::ignore = std::fprintf(stderr, "tegula: %s (on rank %d); ending the job\n", reason, rank);
  MPI_Abort(comm_, out_of_resources);
}

Duplicate::~Duplicate() {
  auto& retired = process_wide<Retired>();
  const std::scoped_lock lock(retired.mutex);
  retired.all.emplace(id_, comm_);
}

}  // namespace tegula::detail
