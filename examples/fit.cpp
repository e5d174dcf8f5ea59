// A least-squares fit of a parabola, on Eigen's matrices. Tegula reads and writes their memory where it lies.
#include <Eigen/Core>

#include <iostream>

#include <tegula/tegula.hpp>

namespace tg = tegula;

int main() try {
  const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(1000, 0, 2);
  const Eigen::VectorXd heights = 1.5 + (12 * t) - (4.9 * t.square()) + (1e-3 * (300 * t).sin());
  Eigen::MatrixXd powers(t.size(), 3);
  powers << t.pow(0), t, t.square();
  Eigen::VectorXd coefficients(3);

  const tg::Context ctx;
  const tg::SolveInfo info = tg::solve_into(tg::view(ctx, coefficients), tg::view(ctx, powers), tg::view(ctx, heights));

  std::cout << "rank " << info.rank() << ", coefficients " << coefficients.transpose().format({3, Eigen::DontAlignCols})
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
