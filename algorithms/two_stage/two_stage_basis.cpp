#include "algorithms/two_stage/two_stage_basis.hpp"

#include "algorithms/parts/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
void TwoStageBasis<T>::transform(Stages stages, const std::string& prefix, Tiled<T> z, const Tiled<T>& c) && {
  const auto [rows, cols] = z.shape();
  stages.begin(prefix + "back through the chase");
  const Tiled<T> top = c.block({0, rows}, {0, cols});
  sweeps ? std::move(*sweeps).apply(stages.graph(), std::move(z), top) : copy(stages.graph(), z, top);
  stages.begin(prefix + "back through the band");
  fill(stages.graph(), c.block({rows, c.rows()}, {0, cols}));
  panels.apply(stages.graph(), c);
}

#define INSTANTIATE(T) template struct TwoStageBasis<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
