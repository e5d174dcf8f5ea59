#include "runtime/comm/launcher.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>

#include "runtime/context/environment.hpp"

namespace tegula::detail {
namespace {

/// Slurm lists the tasks of each node in runs: "4(x2),3" is 4, 4, 3.
int tasks_in_slurm_step(const char* list, int node) {
  std::istringstream runs(list);
  for (std::string run; std::getline(runs, run, ',');) {
    const std::size_t times = run.find('x');
    node -= times == std::string::npos ? 1 : leading_number(run.substr(times + 1)).value_or(1);
    if (node < 0) return leading_number(run).value_or(1);
  }
  return 1;
}

}  // namespace

// Slurm comes last, since `mpirun` starts its daemons as a step of one task on each node.
int launched_on_node() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
                           "PALS_LOCAL_SIZE", "PMI_LOCAL_SIZE"}) {
    if (const auto count = positive_variable(name)) return *count;
  }
  const char* list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  return list == nullptr ? 1 : std::max(1, tasks_in_slurm_step(list, positive_variable("SLURM_NODEID").value_or(0)));
}

}  // namespace tegula::detail
