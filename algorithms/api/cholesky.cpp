// The routines of <tegula/cholesky.hpp>.
#include <tegula/cholesky.hpp>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula {
namespace detail {
namespace {

/// The checked triangle, to be worked in.
template <Scalar T>
Tiled<T> working_triangle(Call& call, std::string_view name, const Input<T>& a, const CholeskyOptions& options) {
  const Index n = a.region.rows;
  call.expect_shape(name, a.region, {n, n});
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);
  Distribution distribution = complete<T>(call, wanted, {n, n});
  // The panels of the upper triangle are rows.
  if (options.uplo == Uplo::upper && wanted.tile == TileSize{})
    distribution.tile = {distribution.tile.cols, distribution.tile.rows};
  const Tiled<T> work = working_matrix(call, a, distribution, Op::none, triangle(options.uplo));
  check_input(call, work, {name}, triangle(options.uplo));
  a.consume();
  return work;
}

template <Scalar T>
Matrix<T> form_factor(const EliminationState<T>& state, Uplo uplo, const View<T>* out) {
  Call call("Cholesky::factor", {state.operand(), {"the view", region_of(out), true}}, Digest().add(uplo));
  const Triangles<T>& factors = state.factors;
  return produce(call, factors.packed().shape(), out, state.distribution(), [&](const Tiled<T>& to) {
    const bool turned = uplo != factors.hermitian();
    const Exponents undo = -factors.scaling().rows;
    copy(call.graph(), factors.packed(), to, {turned, turned, triangle(uplo)});
    scale(call.graph(), to, uplo == Uplo::lower ? undo : Exponents{}, uplo == Uplo::lower ? Exponents{} : undo);
  });
}

}  // namespace

template <Scalar T>
Cholesky<T> cholesky(const Input<T>& a, const CholeskyOptions& options) {
  Call call("cholesky", {{"A", &a.region}},
            Digest().add(a.expendable, options.uplo, options.tile, options.grid, options.tf32));
  call.expect_work<T>(flops::cholesky(a.region.rows));
  const Tiled<T> work = working_triangle(call, "A", a, options);
  const Equilibration scaling =
      equilibrate_hermitian(call.graph(), work, diagonal(call.graph(), work), triangle(options.uplo));
  const auto factors = Triangles<T>::by_cholesky(call, options.uplo, work, scaling, precision_of(options.tf32));
  return Cholesky<T>(std::make_shared<EliminationState<T>>(call, a, factors));
}

// The length of row i of L is the root of A's diagonal entry.
template <Scalar T>
Cholesky<T> cholesky_from_packed(const Input<T>& factor, Uplo uplo) {
  Call call("cholesky_from_packed", {{"the factor", &factor.region}}, Digest().add(factor.expendable, uplo));
  const Tiled<T> work = working_triangle(call, "the factor", factor, {.uplo = uplo});
  const bool lower = uplo == Uplo::lower;
  const Exponents e = normalising(
      Measurement(call.graph(), work, Measure::euclidean, lower ? Lines::rows : Lines::columns, triangle(uplo)).get());
  scale(call.graph(), work, lower ? e : Exponents{}, lower ? Exponents{} : e, triangle(uplo));
  const Triangles<T> factors(call, uplo, work, {e, e, Sizes(static_cast<std::size_t>(work.rows()), 1)});
  return Cholesky<T>(std::make_shared<EliminationState<T>>(call, factor, factors));
}

}  // namespace detail

template <Scalar T>
Index Cholesky<T>::rows() const {
  return state_->rows();
}

template <Scalar T>
Index Cholesky<T>::cols() const {
  return state_->cols();
}

template <Scalar T>
const Report& Cholesky<T>::report() const {
  return state_->report;
}

template <Scalar T>
Matrix<T> Cholesky<T>::solve(const View<const T>& b, Op op) const {
  return state_->solve("Cholesky::solve", b.region(), nullptr, op);
}

template <Scalar T>
void Cholesky<T>::solve(const View<const T>& b, const View<T>& x, Op op) const {
  state_->solve("Cholesky::solve", b.region(), &x, op);
}

template <Scalar T>
Matrix<T> Cholesky<T>::inverse() const {
  return state_->inverse("Cholesky::inverse", nullptr);
}

template <Scalar T>
void Cholesky<T>::inverse(const View<T>& out) const {
  state_->inverse("Cholesky::inverse", &out);
}

template <Scalar T>
double Cholesky<T>::rcond() const {
  return state_->rcond("Cholesky::rcond");
}

template <Scalar T>
Matrix<T> Cholesky<T>::factor(Uplo uplo) const {
  return detail::form_factor<T>(*state_, uplo, nullptr);
}

template <Scalar T>
void Cholesky<T>::factor(const View<T>& out, Uplo uplo) const {
  detail::form_factor(*state_, uplo, &out);
}

template <Scalar T>
double Cholesky<T>::log_determinant() const {
  return state_->factors.log_determinant().log_modulus;
}

#define INSTANTIATE(T)                                                               \
  template class Cholesky<T>;                                                        \
  template Cholesky<T> detail::cholesky<T>(const Input<T>&, const CholeskyOptions&); \
  template Cholesky<T> detail::cholesky_from_packed<T>(const Input<T>&, Uplo);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
