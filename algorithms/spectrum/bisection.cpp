#include "algorithms/spectrum/bisection.hpp"

#include <cmath>

#include "algorithms/basic/gathering.hpp"
#include "codelets/bisect.hpp"
#include "codelets/host.hpp"

namespace tegula::detail {

// The singular values and their negatives are the eigenvalues of the tridiagonal matrix with a zero diagonal, and d and
// e in turn beside it (Golub and Kahan, 1965).
std::vector<double> bisect(Graph& graph, const cpu::Diagonals& t, Range places, const std::vector<int>& ranks) {
  double largest = 0;
  for (const auto* entries : {&t.d, &t.e}) {
    for (const double x : *entries) largest = std::max(largest, std::abs(x));
  }
  const int exponent = largest > 0 ? std::ilogb(largest) : 0;
  const Index order = std::ssize(t.d) * (t.bidiagonal ? 2 : 1);
  const auto write = [t, exponent](Block<double> rows) {
    for (Index i = 0; i < rows.rows; ++i) {
      const auto entry = [&](const std::vector<double>& from, Index k) {
        return std::ldexp(from[static_cast<std::size_t>(k)], -exponent);
      };
      const double beside =
          i == 0 ? 0 : (t.bidiagonal ? entry(i % 2 == 1 ? t.d : t.e, (i - 1) / 2) : entry(t.e, i - 1));
      rows(i, 0) = t.bidiagonal ? 0 : entry(t.d, i);
      rows(i, 1) = beside * beside;
    }
  };
  const Window<double> matrix = workspace<double>(order, 2, ranks.front());
  graph.submit(0, Produce<double>{write}, matrix);

  if (t.bidiagonal) places = {order - places.end, order - places.begin};
  const Index tasks = std::max(graph.team()->totals().gpus, std::ssize(ranks));
  Gathering<double> gathering(graph);
  for (std::size_t turn = 0; const Range share : even_cuts(places, (places.size() + tasks - 1) / tasks)) {
    const Window<double> values = workspace<double>(share.size(), 1, ranks[turn++ % ranks.size()]);
    graph.submit(0, Bisect{share.begin}, matrix, values);
    gathering.add(values);
  }
  std::vector<double> values = gathering.get();
  for (double& value : values) value = std::ldexp(t.bidiagonal ? std::max(value, 0.0) : value, exponent);
  std::ranges::sort(values);
  if (t.bidiagonal) std::ranges::reverse(values);
  return values;
}

}  // namespace tegula::detail
