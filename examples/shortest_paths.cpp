// A tile algorithm of one's own: the shortest paths between all nodes of a ring, by the method of Floyd and Warshall.
#include <algorithm>
#include <cmath>
#include <iostream>

#include <tegula/graph.hpp>
#include <tegula/mpi.hpp>

namespace tg = tegula;
using tg::Index;

namespace {

/// Lets the paths of C go by way of the nodes between A and B. Either may be C itself.
struct Relax {
  static constexpr auto name = "relax";

  static void cpu(tg::In<double> a, tg::In<double> b, tg::InOut<double> c) {
    for (Index k = 0; k < a.cols; ++k) {
      for (Index j = 0; j < c.cols; ++j) {
        for (Index i = 0; i < c.rows; ++i) c(i, j) = std::min(c(i, j), a(i, k) + b(k, j));
      }
    }
  }
};

void floyd_warshall(tg::TaskGraph& graph, const tg::Tiles<double>& d) {
  for (Index k = 0; k < d.rows(); ++k) {
    graph.submit(Relax{}, d(k, k), d(k, k), d(k, k));
    for (Index i = 0; i < d.rows(); ++i) {
      if (i != k) graph.submit(Relax{}, d(i, k), d(k, k), d(i, k));
      if (i != k) graph.submit(Relax{}, d(k, k), d(k, i), d(k, i));
    }
    for (Index j = 0; j < d.cols(); ++j) {
      for (Index i = 0; i < d.rows(); ++i) {
        if (i != k && j != k) graph.submit(Relax{}, d(i, k), d(k, j), d(i, j));
      }
    }
  }
}

void report(const tg::Context& ctx) {
  constexpr Index n = 300;
  const auto edge = [](Index i, Index j) { return (i + 1) % n == j || (j + 1) % n == i ? 1 : INFINITY; };
  auto d = tg::generate<double>(ctx, n, n, [&](Index i, Index j) { return i == j ? 0 : edge(i, j); }, {.tile = 32});
  const tg::Report run = tg::run_tasks("floyd_warshall", floyd_warshall, d);
  const double longest = tg::norm(d, tg::Norm::max);
  const double mean = tg::column_sums(d).back() / n;
  if (ctx.rank() == 0) std::cout << run.cpu_tasks << " tasks: longest " << longest << ", mean " << mean << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  report(tg::Context(MPI_COMM_WORLD));
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
