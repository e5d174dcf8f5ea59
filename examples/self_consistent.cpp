// A self-consistent field on a chain of sites in a trap: F(density) C = S C E, until the density stops changing.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <vector>

#include <tegula/mpi.hpp>

namespace tg = tegula;
using tg::Index;

namespace {

constexpr Index sites = 96;
constexpr Index electrons = 30;
constexpr double repulsion = 0.5;

tg::Matrix<double> chain(const tg::Context& ctx, double on_site, double between) {
  const auto entry = [=](Index i, Index j) { return i == j ? on_site : between * (std::abs(i - j) == 1); };
  return tg::generate<double>(ctx, sites, sites, entry, {.tile = 16});  // Small, so that every rank gets some.
}

void iterate(const tg::Context& ctx) {
  const auto s = chain(ctx, 1, 0.1);
  const auto overlap = tg::cholesky(s);
  auto h = chain(ctx, 0, -1);
  tg::transform(h, [](Index i, Index j, double& x) { x += i == j ? std::pow((2.0 * double(i) / sites) - 1, 2) : 0; });

  tg::Matrix<double> p(ctx, sites, sites, s.distribution());
  std::vector<double> potential(sites);
  for (int step = 1; step <= 100; ++step) {
    auto f = tg::redistribute(h, h.distribution());
    tg::add_to_diagonal(f, potential);
    const auto c = tg::eigh(std::move(f), overlap, {.subset = tg::IndexRange{0, electrons}}).vectors();
    tg::rank_k_update(1, c, 0, tg::Uplo::lower, p);
    tg::make_hermitian(p, tg::Uplo::lower);

    double change = 0;
    for (auto v = potential.begin(); const double population : tg::column_dots(p, s)) {  // Mulliken's.
      change = std::max(change, std::abs((repulsion * population) - *v));
      *v++ = repulsion * population;
    }
    if (change > 1e-10) continue;
    const double count = tg::dot(p, s);
    const double energy = tg::dot(p, h);
    if (ctx.rank() == 0)
      std::cout << std::setprecision(8) << count << " electrons, with the band energy " << energy << '\n';
    return;
  }
  throw tg::NumericalError("the density did not settle");
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  iterate(tg::Context(MPI_COMM_WORLD));
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
