// A Gaussian process: its log-likelihood, and the derivative by the length scale, which a difference quotient confirms.
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

#include <tegula/mpi.hpp>

namespace tg = tegula;
using tg::Index;

namespace {

constexpr Index n = 400;
constexpr double noise = 0.01;
constexpr tg::TileSize tile = 64;  // Small, so that every rank gets some.

double place(Index i) { return 10.0 * double(i) / n; }
double squared_distance(Index i, Index j) { return std::pow(place(i) - place(j), 2); }

struct Fit {
  double likelihood;
  double derivative;
};

// With a = K^-1 y, the derivative is the trace of (a a^T - K^-1) K' / 2.
Fit fit(const tg::Matrix<double>& y, double length) {
  const auto kernel = [=](Index i, Index j) { return std::exp(-squared_distance(i, j) / (2 * length * length)); };
  auto k = tg::generate<double>(y.context(), n, n, kernel, {tile});
  tg::add_to_diagonal(k, noise);
  const auto factor = tg::cholesky(k);
  const auto a = factor.solve(y);

  auto weights = factor.inverse();
  tg::multiply(1, a, a, -1, weights, {.op_b = tg::Op::adjoint});
  tg::transform(k, [=](Index i, Index j, double& x) { x *= squared_distance(i, j) / std::pow(length, 3); });
  return {-(tg::dot(y, a) + factor.log_determinant() + (n * std::log(2 * std::numbers::pi))) / 2,
          tg::dot(weights, k) / 2};
}

void report(const tg::Context& ctx) {
  const auto measured = [](Index i, Index /*j*/) { return std::sin(place(i)) + (0.1 * std::sin(double(i * i))); };
  const auto y = tg::generate<double>(ctx, n, 1, measured, {tile});
  const auto [likelihood, derivative] = fit(y, 1);
  const double quotient = (fit(y, 1.0001).likelihood - fit(y, 0.9999).likelihood) / 0.0002;
  if (ctx.rank() != 0) return;
  std::cout << std::setprecision(5) << "likelihood " << likelihood << ", derivative " << derivative << " = " << quotient
            << '\n';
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
