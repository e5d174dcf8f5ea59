#include "runtime/comm/communicator.hpp"

#include <algorithm>
#include <cmath>

namespace tegula::detail {

void reduce(Reduction how, std::span<const double> part, std::span<double> total) {
  for (std::size_t i = 0; i < part.size(); ++i) {
    switch (how) {
      case Reduction::max: total[i] = std::max(total[i], part[i]); break;
      case Reduction::sum: total[i] += part[i]; break;
      case Reduction::hypot: total[i] = std::hypot(total[i], part[i]); break;
    }
  }
}

}  // namespace tegula::detail
