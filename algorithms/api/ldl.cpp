// The routines of <tegula/ldl.hpp>.
#include <tegula/ldl.hpp>

#include <fmt/format.h>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/solve/ldl_scaling.hpp"
#include "runtime/context/floating_point.hpp"

namespace tegula {
namespace detail {
namespace {

/// A complex symmetric matrix would otherwise be taken for another. `sizes` are those of the triangle's columns.
template <Scalar T>
void expect_real_diagonal(const std::vector<T>& entries, const Norms& sizes) {
  const double rounding = std::sqrt(std::numeric_limits<Real<T>>::epsilon());
  const double noise = sizes.empty() ? 0 : 256 * unit_roundoff<T> * std::ranges::max(sizes);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    if (std::abs(std::imag(entries[k])) <= std::max(rounding * sizes[k], noise)) continue;
    throw NotHermitian(
        fmt::format("ldl: A is not Hermitian: its diagonal entry {} (counting from 0) has the imaginary part {:.3g}. "
                    "A complex symmetric matrix needs Symmetry::symmetric",
                    k, std::imag(entries[k])));
  }
}

template <Scalar T>
LdlFactors<T> ldl_factors_of(Call& call, const Tiled<T>& a, Op mirror, const std::function<Tiled<T>()>& copy_of_a) {
  if constexpr (is_complex<T>) {
    if (const auto real = real_copy(call, a, triangle(Uplo::lower))) {
      const auto factors = ldl_in_best_scaling<Real<T>>(call, *real, Op::adjoint,
                                                        [&] { return component_of(call.graph(), Component::real, a); });
      put_component(call.graph(), Component::real, factors.packed(), a, triangle(Uplo::lower));
      const BlockDiagonal<T> d{as_complex(factors.d().diagonal), as_complex(factors.d().subdiagonal)};
      const Tiled<T> kept = factors.kept().empty() ? Tiled<T>() : allocate<T>(call.graph(), factors.kept().tiling());
      if (!kept.empty()) put_component(call.graph(), Component::real, factors.kept(), kept);
      return {a, {factors.permutation(), d}, factors.signs(), mirror, factors.scaling(), kept};
    }
  }
  return ldl_in_best_scaling<T>(call, a, mirror, copy_of_a);
}

/// The exponents of the rows of P A P^T.
template <Scalar T>
Exponents pivot_exponents(const LdlFactors<T>& factors) {
  return permuted(Exponents(factors.d().diagonal.size()) + factors.scaling().rows, factors.permutation());
}

/// A diagonal of D, this far under the main one, in the units of A.
template <Scalar T>
std::vector<T> unscaled(const LdlFactors<T>& factors, std::vector<T> entries, std::size_t offset) {
  const DefaultFloatingPoint modes;
  const Exponents exponents = pivot_exponents(factors);
  entries.resize(entries.size() - std::min(entries.size(), offset));
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const int undo = -exponents[k] - exponents[k + offset];
    entries[k] = from_parts<T>(std::ldexp(std::real(entries[k]), undo), std::ldexp(std::imag(entries[k]), undo));
    if (!is_finite(entries[k])) throw NumericalError(fmt::format("ldl: D overflows the range of {}", name(type_of<T>)));
  }
  return entries;
}

template <Scalar T>
Matrix<T> form_unit_triangle(const EliminationState<T>& state, const View<T>* out) {
  Call call("Ldl::l", {state.operand(), {"the view", region_of(out), true}});
  const LdlFactors<T>& factors = state.ldl();
  return produce(call, factors.packed().shape(), out, state.distribution(), [&](const Tiled<T>& to) {
    const Exponents exponents = pivot_exponents(factors);
    copy(call.graph(), factors.packed(), to, {.part = {Part::Kind::strictly_lower}});
    scale(call.graph(), to, -exponents, exponents);
    if (spread(exponents) > 0) check_result(call, to, "L");
  });
}

}  // namespace

template <Scalar T>
Ldl<T> ldl(const Input<T>& a, const LdlOptions& options) {
  Call call("ldl", {{"A", &a.region}},
            Digest().add(a.expendable, options.uplo, options.symmetry, options.tile, options.grid));
  const Index n = a.region.rows;
  call.expect_shape("A", a.region, {n, n});
  const Distribution distribution =
      complete<T>(call, wanted_distribution(a.region, options.tile, options.grid), {n, n});
  const Op mirror = is_complex<T> && options.symmetry == Symmetry::symmetric ? Op::transpose : Op::adjoint;
  const bool upper = options.uplo == Uplo::upper;
  const auto copy_of_a = [&] {
    return working_matrix<T>(call, View<const T>(a.region), distribution, upper ? mirror : Op::none,
                             triangle(Uplo::lower));
  };
  const Tiled<T> work = copy_of_a();
  const Norms sizes = check_input(call, work, {"A", upper}, triangle(Uplo::lower));
  if (is_complex<T> && mirror == Op::adjoint) expect_real_diagonal(diagonal(call.graph(), work).get(), sizes);
  LdlFactors<T> factors = ldl_factors_of<T>(call, work, mirror, copy_of_a);
  Report report = call.finish("ldl", distribution);
  a.consume();
  return Ldl<T>(std::make_shared<EliminationState<T>>(a, std::move(factors), std::move(report)));
}

}  // namespace detail

template <Scalar T>
Index Ldl<T>::rows() const {
  return state_->rows();
}

template <Scalar T>
Index Ldl<T>::cols() const {
  return state_->cols();
}

template <Scalar T>
const Report& Ldl<T>::report() const {
  return state_->report;
}

template <Scalar T>
Matrix<T> Ldl<T>::l() const {
  return detail::form_unit_triangle<T>(*state_, nullptr);
}

template <Scalar T>
void Ldl<T>::l(const View<T>& out) const {
  detail::form_unit_triangle(*state_, &out);
}

template <Scalar T>
std::vector<T> Ldl<T>::diagonal() const {
  return detail::unscaled(state_->ldl(), state_->ldl().d().diagonal, 0);
}

template <Scalar T>
std::vector<T> Ldl<T>::subdiagonal() const {
  return detail::unscaled(state_->ldl(), state_->ldl().d().subdiagonal, 1);
}

template <Scalar T>
std::vector<Index> Ldl<T>::permutation() const {
  return state_->ldl().permutation();
}

template <Scalar T>
Inertia Ldl<T>::inertia() const {
  if (state_->ldl().mirror() != Op::adjoint) throw InvalidArgument("Ldl::inertia: a complex symmetric matrix has none");
  return state_->ldl().inertia();
}

template <Scalar T>
Matrix<T> Ldl<T>::solve(const View<const T>& b, Op op) const {
  return state_->solve("Ldl::solve", b.region(), nullptr, op);
}

template <Scalar T>
void Ldl<T>::solve(const View<const T>& b, const View<T>& x, Op op) const {
  state_->solve("Ldl::solve", b.region(), &x, op);
}

template <Scalar T>
Matrix<T> Ldl<T>::inverse() const {
  return state_->inverse("Ldl::inverse", nullptr);
}

template <Scalar T>
void Ldl<T>::inverse(const View<T>& out) const {
  state_->inverse("Ldl::inverse", &out);
}

template <Scalar T>
LogDeterminant<T> Ldl<T>::log_determinant() const {
  return state_->ldl().log_determinant();
}

template <Scalar T>
double Ldl<T>::rcond() const {
  return state_->rcond("Ldl::rcond");
}

#define INSTANTIATE(T)   \
  template class Ldl<T>; \
  template Ldl<T> detail::ldl<T>(const Input<T>&, const LdlOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
