#include "algorithms/two_stage/bisection.hpp"

#include <cmath>

#include "algorithms/parts/all_gather.hpp"
#include "codelets/tridiagonal/bisect.hpp"

namespace tegula::detail {

std::vector<double> bisect(Graph& graph, const cpu::Diagonals& t, Range places, const std::vector<int>& ranks) {
  double largest = 0;
  for (const auto* entries : {&t.d, &t.e}) {
    for (const double x : *entries) largest = std::max(largest, std::abs(x));
  }
  const int exponent = largest > 0 ? std::ilogb(largest) : 0;
  const Index order = std::ssize(t.d) * (t.bidiagonal ? 2 : 1);
  const Window<double> matrix = workspace<double>(order, 2, ranks.front());
  graph.submit(FormSturmMatrix{t, -exponent}, matrix);

  if (t.bidiagonal) places = {order - places.end, order - places.begin};
  const Index tasks = std::max(graph.schedule().gpus, std::ssize(ranks));
  AllGather<double> gathering(graph);
  for (std::size_t turn = 0; const Range share : even_cuts(places, (places.size() + tasks - 1) / tasks)) {
    const Window<double> values = workspace<double>(share.size(), 1, ranks[turn++ % ranks.size()]);
    graph.submit(Bisect{share.begin}, matrix, values);
    gathering.add(values);
  }
  std::vector<double> values = gathering.result().get();
  for (double& value : values) value = std::ldexp(t.bidiagonal ? std::max(value, 0.0) : value, exponent);
  std::ranges::sort(values);
  if (t.bidiagonal) std::ranges::reverse(values);
  return values;
}

}  // namespace tegula::detail
