#include "runtime/bus_model.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <tegula/error.hpp>

#include "runtime/costs.hpp"
#include "runtime/devices.hpp"
#include "runtime/machine.hpp"

namespace tegula::detail {
namespace {

std::filesystem::path make_private_folder() {
  const char* chosen = std::getenv("TMPDIR");
  for (const char* parent : {"/dev/shm", chosen == nullptr ? "/tmp" : chosen, "/tmp"}) {
    std::string name = fmt::format("{}/tegula-XXXXXX", parent);
    if (mkdtemp(name.data()) != nullptr) return name;
  }
  throw ResourceError("no temporary folder could be made; set TMPDIR to a writable one");
}

/// A figure for each pair of memories.
std::string table(int memories, double value) {
  std::string text;
  for (int from = 0; from < STARPU_MAXNODES; ++from) {
    for (int to = 0; to < STARPU_MAXNODES; ++to) {
      text += std::max(from, to) < memories ? fmt::format("{}\t", from == to ? 0 : value) : "nan\t";
    }
    text += '\n';
  }
  return text;
}

}  // namespace

BusModel::BusModel() : folder_(make_private_folder()) {
  const int numa_nodes = std::min(machine::topology().numa_nodes, STARPU_MAXNUMANODES);
  const int gpus = std::min(devices::count(), STARPU_MAXCUDADEVS);

  std::string config = fmt::format("{}\n{}\n{}\n", machine::topology().cores.size(), numa_nodes, gpus);
  for (int kind = STARPU_CUDA_RAM + 1; kind < STARPU_NRAM; ++kind) config += "0\n";

  std::string affinity = "# GPU\tNUMA0\t\n";
  for (int gpu = 0; gpu < gpus; ++gpu) {
    affinity += fmt::format("{}\t", gpu);
    for (int node = 0; node < numa_nodes; ++node) affinity += fmt::format("{}\t", node);
    affinity += '\n';
  }

  std::error_code ignored;  // A file that cannot be written shows below.
  std::filesystem::create_directory(folder_ / "bus", ignored);
  const auto write = [&](std::string_view kind, const std::string& text) {
    return static_cast<bool>(std::ofstream(folder_ / "bus" / fmt::format("{}.{}", host_name, kind))
                             << text << std::flush);
  };
  if (!(write("config", config) && write("affinity", affinity) && write("platform.xml", "") &&
        write("platform.v4.xml", "") && write("latency", table(numa_nodes + gpus, costs::bus_latency)) &&
        write("bandwidth", table(numa_nodes + gpus, costs::bus_bandwidth)))) {
    std::filesystem::remove_all(folder_, ignored);
    throw ResourceError(fmt::format("cannot write to {}", folder_.string()));
  }
}

BusModel::~BusModel() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace tegula::detail
