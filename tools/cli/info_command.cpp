// tegula info
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <numeric>
#include <string>
#include <vector>

#include "tools/cli/commands.hpp"

namespace tegula::cli {

void run_info(const Launch& launch, const Context& context, const Arguments& args) {
  const BuildInfo build = build_info();
  nlohmann::ordered_json object;
  std::string text;

  const auto add_part = [&](const std::string& part, const std::string& version) {
    object[part] = version.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(version);
    text += fmt::format("{:9} {}\n", part, version.empty() ? "not in this build" : version);
  };
  add_part("version", build.version);
  add_part("starpu", build.starpu);
  add_part("blas", build.blas);
  add_part("simd", build.simd);
  add_part("kernels", build.kernels);
  add_part("mpi", build.mpi);
  add_part("cuda", build.cuda);

  object["ranks"] = context.ranks();
  text += fmt::format("{:9} {}\n", "ranks", context.ranks());
  add_part("transport", context.transport());

  const auto add_workers = [&](const std::string& kind, int here, const std::string& reason) {
    const std::vector<int> by_rank = launch.gather(here);
    const int total = std::reduce(by_rank.begin(), by_rank.end());
    object[kind] = total;
    object[kind + "_by_rank"] = by_rank;
    object[kind + "_reason"] = reason;
    const std::string shares = by_rank.size() > 1 ? fmt::format(" (by rank: {})", fmt::join(by_rank, " ")) : "";
    text += fmt::format("{:9} {}{}: {}\n", kind, total, shares, reason);
  };
  add_workers("cpus", context.cpus(), context.cpus_reason());
  add_workers("gpus", context.gpus(), context.gpus_reason());

  launch.print(args.json ? object.dump() + '\n' : text);
}

}  // namespace tegula::cli
