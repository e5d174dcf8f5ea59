// The hardware and the libraries of a run.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <tegula/context.hpp>

#include "library.hpp"
#include "options.hpp"
#include "ranks.hpp"

namespace bench {

struct Platform {
  /// Collective.
  Platform(const Ranks& all_ranks, Options given);

  /// Whether the peers are those that run on a GPU.
  [[nodiscard]] bool on_device() const { return ranks.count() == 1 && context.gpus() > 0; }
  [[nodiscard]] bool arrays_on_device() const { return on_device() && !options.host_arrays; }
  [[nodiscard]] bool has_scalapack() const { return ranks.launched() && !on_device() && linked.has("p?geqrf"); }

  /// Names and values that tell a reader what was measured.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> describe() const;

  const Ranks& ranks;
  Options options;
  tg::Context context;
  int threads;  ///< For the peers on this rank: as many as Tegula has.
  Library linked;
  std::optional<Library> drop_in;  ///< Where ScaLAPACK competes.
  std::optional<Library> arpack;   ///< Where LAPACKs compete.
  std::vector<Library> lapacks;    ///< The LAPACKs that compete: none on a GPU or on several ranks.
};

}  // namespace bench
