// The principal stresses at many points: one 3 x 3 eigenproblem for each. One reading is spoilt, and spoils no other.
#include <cmath>
#include <iostream>
#include <vector>

#include <tegula/tegula.hpp>

namespace tg = tegula;

int main() try {
  constexpr tg::Index points = 10000;
  std::vector<double> stresses;
  for (tg::Index k = 0; k < points; ++k) {
    const double shear = k == 42 ? NAN : static_cast<double>(k) / points;
    stresses.insert(stresses.end(), {2, shear, 0, shear, 2, 0, 0, 0, 0.5});
  }

  const tg::Context ctx;
  const auto principal = tg::eigh(tg::batch_view(ctx, stresses.data(), points, 3, 3));

  for (const tg::Index k : principal.failures())
    std::cout << "point " << k << ": " << name(principal.statuses()[k]) << '\n';
  const auto half_way = principal.values(points / 2);
  std::cout << "half way: " << half_way[0] << ' ' << half_way[1] << ' ' << half_way[2] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
