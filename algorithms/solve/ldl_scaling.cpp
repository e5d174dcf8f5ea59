// Equilibration has many solutions. The one that starts from the sizes of the unknowns comes near the least condition
// number that any scaling gives, the spectral radius of |A^-1| |A| (Bauer, 1963). It finds the scaling of a saddle
// point whose barrier terms are lost beside its constraints.
#include "algorithms/solve/ldl_scaling.hpp"

#include <cmath>
#include <numeric>

#include "algorithms/ldl/tuning.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Collective. The scaling that gives the diagonal ones wherever it is not zero, and each other row a largest entry of
/// one. For a saddle point it is the same in any units. A is overwritten.
template <Scalar T>
Exponents scaling_by_diagonal(Graph& graph, const Tiled<T>& a) {
  const Part lower = triangle(Uplo::lower);
  Norms roots = largest_parts(graph, a, Axis::columns, {Part::Kind::diagonal_only});
  for (double& root : roots) root = std::sqrt(root);
  Exponents exponents = Exponents(roots.size()) + normalising(roots);
  scale(graph, a, exponents, exponents, lower);
  const Norms across = largest_parts(graph, a, Axis::rows, lower);
  const Norms down = largest_parts(graph, a, Axis::columns, lower);
  for (std::size_t k = 0; k < roots.size(); ++k) {
    const double size = std::max(across[k], down[k]);
    if (roots[k] == 0 && size > 0 && std::isfinite(size)) exponents[k] = -std::ilogb(size);
  }
  return exponents;
}

template <Scalar T>
class ScalingSearch {
 public:
  ScalingSearch(Call& call, const LdlFactors<T>& first, std::function<Tiled<T>()> copy)
      : best(first), call_(&call), copy_(std::move(copy)), last_(first) {}

  /// This is a power iteration with |A^-1| |A|. For a network's constraints that matrix is nearly cyclic, and the
  /// scalings would alternate for ever. So a step that turns back goes only half the way.
  void follow_unknowns() {
    Exponents before(rows().size());
    for (int tries = 0; tries < tuning::most_rescalings && best.zero_pivot(); ++tries) {
      const Exponents here = rows();
      Equilibration next = equilibrated(here + last_.sizes_of_unknowns(call_->graph()));
      if (!is_new(next)) return;
      const Exponents step = next.rows + -here;
      if (std::inner_product(step.begin(), step.end(), before.begin(), Index{0}) < 0)
        next = equilibrated(halfway(here, next.rows));
      before = next.rows + -here;
      factor(std::move(next));
    }
  }

  /// A null vector hides the sizes of the other unknowns, so the diagonal gives a second start.
  void restart_from_diagonal() {
    Equilibration next = equilibrated(scaling_by_diagonal(call_->graph(), copy_()));
    if (!is_new(next)) return;
    factor(std::move(next));
    follow_unknowns();
  }

  LdlFactors<T> best;

 private:
  [[nodiscard]] Exponents rows() const { return Exponents(last_.signs().size()) + last_.scaling().rows; }

  [[nodiscard]] bool is_new(const Equilibration& scaling) const {
    return spread(scaling.rows + -rows()) > tuning::bits_of_a_new_scaling;
  }

  [[nodiscard]] Tiled<T> scaled(const Exponents& exponents) const {
    Tiled<T> a = copy_();
    scale(call_->graph(), a, exponents, exponents, triangle(Uplo::lower));
    return a;
  }

  /// From this start, unless it overflows; then the last scaling again.
  [[nodiscard]] Equilibration equilibrated(const Exponents& start) const {
    const Tiled<T> a = scaled(start);
    if (!std::ranges::all_of(largest_parts(call_->graph(), a, Axis::columns, triangle(Uplo::lower)), is_finite<double>))
      return {rows(), rows(), last_.scaling().sizes};
    Equilibration scaling = equilibrate_triangle(call_->graph(), a);
    scaling.cols = scaling.rows = scaling.rows + start;
    return scaling;
  }

  /// A is scaled afresh, since entries that count now may have underflowed at the start.
  void factor(Equilibration scaling) {
    const Tiled<T> a = scaled(scaling.rows);
    last_ = LdlFactors<T>::of_scaled(*call_, a, best.mirror(), std::move(scaling));
    if (last_.inertia().zero < best.inertia().zero) best = last_;
  }

  Call* call_;
  std::function<Tiled<T>()> copy_;
  LdlFactors<T> last_;
};

template <Scalar T>
LdlFactors<T> with_fewest_zeros(Call& call, const LdlFactors<T>& first, const std::function<Tiled<T>()>& copy) {
  ScalingSearch<T> search(call, first, copy);
  search.follow_unknowns();
  if (search.best.zero_pivot()) search.restart_from_diagonal();
  return search.best;
}

}  // namespace

template <Scalar T>
LdlFactors<T> ldl_in_best_scaling(Call& call, const Tiled<T>& a, Op mirror, const std::function<Tiled<T>()>& copy) {
  LdlFactors<T> factors = LdlFactors<T>::of(call, a, mirror);
  if (!factors.zero_pivot()) return factors;
  factors = with_fewest_zeros(call, factors, copy);
  if (!factors.zero_pivot()) factors.keep(call.graph(), copy());
  return factors;
}

#define INSTANTIATE(T) \
  template LdlFactors<T> ldl_in_best_scaling<T>(Call&, const Tiled<T>&, Op, const std::function<Tiled<T>()>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
