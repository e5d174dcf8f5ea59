// The principal components of many samples of a few features, which two hidden factors and a little noise explain.
#include <iomanip>
#include <iostream>

#include <tegula/tegula.hpp>

namespace tg = tegula;

int main() try {
  constexpr tg::Index samples = 100000;
  constexpr tg::Index features = 32;
  const tg::Context ctx;
  auto x = tg::random<double>(ctx, samples, features, 1);
  tg::multiply(1.0, tg::random<double>(ctx, samples, 2, 2), tg::random<double>(ctx, 2, features, 3), 0.01, x);

  // X -= 1 (1^T X) / m takes away the mean of each feature.
  const auto ones = tg::generate<double>(ctx, samples, 1, [](tg::Index, tg::Index) { return 1.0; });
  tg::multiply(-1.0 / samples, ones, tg::multiply(ones, x, {.op_a = tg::Op::transpose}), 1.0, x);

  // The rows of V^H are the components. A matrix this tall goes through TSQR first.
  const double total = tg::norm(x);
  const auto d = tg::svd(std::move(x), {.u = tg::Vectors::none, .largest = 2});
  double explained = 0;
  for (const double value : d.values()) explained += value * value / (total * total);
  std::cout << d.vh().rows() << " components explain " << std::setprecision(3) << 100 * explained
            << "% of the variance\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
