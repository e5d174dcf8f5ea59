#include "platform.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <tegula/error.hpp>

#include "cusolver.hpp"
#include "device.hpp"
#include "elpa.hpp"
#include "job.hpp"

namespace bench {
namespace {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);)
    if (line.starts_with("model name")) return line.substr(std::min(line.find(':') + 2, line.size()));
  return "unknown";
}

}  // namespace

Platform::Platform(const Ranks& all_ranks, Options given)
    : ranks(all_ranks),
      options(std::move(given)),
      context(ranks.context(options.context)),
      threads(std::max(context.cpus(), 1)),
      linked(threads) {
  if (ranks.count() == 1 && !on_device()) {
    if (linked.has("?geqrf")) lapacks.push_back(linked);
    for (const auto& path : options.lapacks) lapacks.emplace_back(path, threads);
    if (options.job->needs_arpack) arpack = Library::plug_in("libarpack.so.2");
  } else if (!options.lapacks.empty()) {
    throw tg::InvalidArgument("--lapack needs a single rank and no GPU");
  }
  if (options.host_arrays && ranks.count() > 1) throw tg::InvalidArgument("--host-arrays needs a single rank");
  if (has_scalapack()) drop_in = Library::plug_in("libtegula_scalapack.so");
  if constexpr (with_cuda) {
    if (context.gpus() > 0) select_device(context.gpu_ids().front());
  }
}

std::vector<std::pair<std::string, std::string>> Platform::describe() const {
  const tg::BuildInfo build = tg::build_info();
  std::vector<std::pair<std::string, std::string>> facts{
      {"processor", processor_name()},
      {"ranks", std::to_string(ranks.count())},
      {"threads per rank", std::to_string(context.cpus())},
      {"Tegula", fmt::format("{} with {} kernels", build.version, build.simd)},
      {"StarPU", build.starpu},
      {"BLAS", linked.version()}};
  for (const Library& lapack : lapacks)
    if (lapack.name() != linked.name()) facts.emplace_back(lapack.name(), lapack.version());
  if (arpack) facts.emplace_back("ARPACK", arpack->file_of("dsaupd_"));
  if (ranks.launched()) facts.emplace_back("MPI", build.mpi);
  if (has_scalapack()) facts.emplace_back("ScaLAPACK", linked.file_of("pdgeqrf_"));
  if (has_elpa(*this)) facts.emplace_back("ELPA", linked.file_of("elpa_init"));
  if constexpr (with_cuda) {
    if (context.gpus() > 0) {
      facts.emplace_back("GPUs per rank", fmt::format("{} x {}", context.gpus(), device_name()));
      facts.emplace_back("CUDA", build.cuda);
      facts.emplace_back("arrays", arrays_on_device() ? "on the first GPU" : "in pageable host memory");
    }
  }
  if constexpr (with_cusolver) {
    if (on_device()) facts.emplace_back("cuSOLVER", cusolver_version());
  }
  return facts;
}

}  // namespace bench
