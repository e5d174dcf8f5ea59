// The routines of <tegula/cholesky.hpp>.
#include <tegula/cholesky.hpp>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/api/one_triangle.hpp"
#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/tuning.hpp"
#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula {
namespace detail {
namespace {

/// The checked triangle, to be worked in, and its diagonal.
template <Scalar T>
std::pair<Tiled<T>, std::vector<T>> working_triangle(Call& call, std::string_view name, const Input<T>& a,
                                                     const CholeskyOptions& options) {
  const Index n = a.region.rows;
  call.expect_shape(name, a.region, {n, n});
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);
  Distribution distribution = complete<T>(call, wanted, {n, n});
  if (wanted.tile == TileSize{}) distribution.tile.rows = std::min(distribution.tile.rows, tuning::triangle_tile_rows);
  // Only a `Matrix` that is given up would need a copy for that.
  if (options.tile == TileSize{} && options.uplo == Uplo::lower && (a.region.storage->buffer || !a.expendable))
    distribution.tile.rows = tuning::pipelined_tile_rows(call.schedule(), distribution);
  // The panels of the upper triangle are rows.
  if (options.uplo == Uplo::upper && wanted.tile == TileSize{})
    distribution.tile = {distribution.tile.cols, distribution.tile.rows};
  const Tiled<T> work = working_matrix(call, a, distribution, Op::none, triangle(options.uplo));
  const auto entries = diagonal(call.graph(), work);
  check_input(call, work, {name}, triangle(options.uplo));
  a.consume();
  return {work, entries.get()};
}

template <Scalar T>
PendingCholesky<T> submit_cholesky(Call& call, Uplo uplo, const Tiled<T>& a, Precision precision) {
  Graph& graph = call.graph();
  if constexpr (is_complex<T>) {
    if (const auto real = real_copy(call, a, triangle(uplo))) {
      auto failed = factor_cholesky<Real<T>>(graph, {*real, uplo == Uplo::lower ? Op::none : Op::adjoint}, precision);
      put_component(graph, Component::real, *real, a, triangle(uplo));
      return {graph, uplo, a, std::move(failed)};
    }
  }
  return {graph, uplo, a, precision};
}

template <Scalar T>
Matrix<T> form_factor(const EliminationState<T>& state, Uplo uplo, const View<T>* out) {
  Call call("Cholesky::factor", {state.operand(), {"the view", region_of(out), true}}, Digest().add(uplo));
  const CholeskyFactor<T>& factors = state.cholesky();
  return produce(call, factors.packed().shape(), out, state.distribution(), [&](const Tiled<T>& to) {
    const bool turned = uplo != factors.uplo();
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
  const auto [work, entries] = working_triangle(call, "A", a, options);
  const Equilibration scaling = equilibrate_hermitian(call.graph(), work, entries, triangle(options.uplo));
  const PendingCholesky<T> factors = submit_cholesky(call, options.uplo, work, precision_of(options.tf32));
  Report report = call.finish("cholesky", work.distribution());
  return Cholesky<T>(std::make_shared<EliminationState<T>>(a, factors.get(call, scaling), std::move(report)));
}

// The length of row i of L is the root of A's diagonal entry.
template <Scalar T>
Cholesky<T> cholesky_from_packed(const Input<T>& factor, Uplo uplo) {
  Call call("cholesky_from_packed", {{"the factor", &factor.region}}, Digest().add(factor.expendable, uplo));
  const Tiled<T> work = working_triangle(call, "the factor", factor, {.uplo = uplo}).first;
  const bool lower = uplo == Uplo::lower;
  const Exponents e = normalising(
      norms(call.graph(), work, NormKind::euclidean, lower ? Axis::rows : Axis::columns, triangle(uplo)).get());
  scale(call.graph(), work, lower ? e : Exponents{}, lower ? Exponents{} : e, triangle(uplo));
  const CholeskyFactor<T> factors(call, uplo, work, diagonal(call.graph(), work).get(),
                                  {e, e, Norms(static_cast<std::size_t>(work.rows()), 1)});
  return Cholesky<T>(
      std::make_shared<EliminationState<T>>(factor, factors, call.finish("cholesky", work.distribution())));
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
  return state_->cholesky().log_determinant();
}

template <Scalar T>
Matrix<T> Cholesky<T>::solve_l(const View<const T>& b, Op op) const {
  return detail::solve_cholesky_l<T>(*state_, b.region(), nullptr, op);
}

template <Scalar T>
void Cholesky<T>::solve_l(const View<const T>& b, const View<T>& x, Op op) const {
  detail::solve_cholesky_l<T>(*state_, b.region(), &x, op);
}

template <Scalar T>
Matrix<T> Cholesky<T>::standard_form(const View<const T>& a, Uplo uplo) const {
  return detail::standard_form<T>(*state_, a.region(), uplo, nullptr);
}

template <Scalar T>
void Cholesky<T>::standard_form(const View<const T>& a, const View<T>& out, Uplo uplo) const {
  detail::standard_form<T>(*state_, a.region(), uplo, &out);
}

#define INSTANTIATE(T)                                                               \
  template class Cholesky<T>;                                                        \
  template Cholesky<T> detail::cholesky<T>(const Input<T>&, const CholeskyOptions&); \
  template Cholesky<T> detail::cholesky_from_packed<T>(const Input<T>&, Uplo);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
