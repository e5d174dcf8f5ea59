// A self-consistent field on a chain of sites: (H + U diag(density)) C = S C E, until the density stops changing.
//
// The two spins are solved side by side, each on half of the ranks, in the program's own block-cyclic arrays. The
// overlap S is factored once. Run it on an even number of ranks.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>

#include <tegula/mpi.hpp>

namespace tg = tegula;
using tg::Index;

namespace {

constexpr Index sites = 96;
constexpr Index block = 8;
constexpr double repulsion = 0.5;

/// This rank's columns of a matrix on a grid of one row.
class LocalArray {
 public:
  explicit LocalArray(const tg::Context& ctx) : ctx_(ctx) {
    for (Index j = 0; j < sites; ++j) {
      if (j / block % ctx.ranks() == ctx.rank()) columns_.push_back(j);
    }
    entries_.resize(sites * columns_.size());
  }

  template <class Visitor>
  void for_each(const Visitor& visit) {
    for (double* entry = entries_.data(); const Index j : columns_) {
      for (Index i = 0; i < sites; ++i) visit(i, j, *entry++);
    }
  }

  tg::View<double> view() {
    return tg::block_cyclic_view(ctx_, entries_.data(), sites, sites, sites, {block, {1, ctx_.ranks()}});
  }

 private:
  tg::Context ctx_;
  std::vector<Index> columns_;
  std::vector<double> entries_;
};

double chain(Index i, Index j, double on_site, double between) {
  if (i == j) return on_site;
  return std::abs(i - j) == 1 ? between : 0;
}

void iterate(const tg::Context& ctx, int spin, bool prints) {
  const Index electrons = spin == 0 ? 30 : 18;
  LocalArray s(ctx);
  LocalArray h(ctx);
  LocalArray c(ctx);
  s.for_each([](Index i, Index j, double& entry) { entry = chain(i, j, 1, 0.1); });
  const auto overlap = tg::cholesky(s.view());

  std::vector<double> density(2 * sites);  // Of one spin, and then of the other.
  for (int step = 1; step <= 100; ++step) {
    const double* const other = &density[(1 - spin) * sites];
    h.for_each([&](Index i, Index j, double& entry) { entry = chain(i, j, repulsion * other[i], -1); });
    tg::eigh_into(c.view(), tg::overwrite(h.view()), overlap, {.subset = tg::IndexRange{0, electrons}});

    // Mulliken's populations: the diagonal of C (S C)^T.
    tg::multiply(1.0, s.view(), c.view(), 0.0, h.view());
    std::vector<double> products;
    h.for_each([&](Index /*i*/, Index /*j*/, double entry) { products.push_back(entry); });
    std::vector<double> next(2 * sites);
    auto product = products.begin();
    c.for_each([&](Index i, Index /*j*/, double entry) { next[(spin * sites) + i] += entry * *product++; });
    MPI_Allreduce(MPI_IN_PLACE, next.data(), 2 * sites, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    const bool settled = std::ranges::equal(next, density, [](double x, double y) { return std::abs(x - y) < 1e-8; });
    density = next;
    if (!settled) continue;
    if (prints)
      std::cout << "settled in " << step << " steps, with " << std::reduce(next.begin(), next.end()) << " electrons\n";
    return;
  }
  throw std::runtime_error("the density did not settle");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm of_spin = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &of_spin);
  try {
    iterate(tg::Context(of_spin), rank % 2, rank == 0);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm_free(&of_spin);
  return MPI_Finalize();
}
