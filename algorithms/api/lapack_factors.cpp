// The factorizations of <tegula/lapack.hpp>, and what is made from their factors.
#include <fmt/format.h>

#include "algorithms/api/overwritten.hpp"
#include "algorithms/blas/any_pivots.hpp"
#include "algorithms/blas/products.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/eigh/generalized.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/tuning.hpp"
#include "algorithms/qr/householder.hpp"
#include "algorithms/scaling/safe_scaling.hpp"

namespace tegula::detail {
namespace {

/// A matrix of Tegula's own for a result of the shape of an operand.
template <Scalar T>
Tiled<T> result_for(Call& call, const Region& a, const lapack::Options& options) {
  const Distribution wanted = overridden(has_local_arrays(a) ? Distribution{} : a.distribution(), options.tile, {});
  return allocate<T>(call.graph(), shape_of(a), complete<T>(call, wanted, shape_of(a)));
}

/// A checked copy of a part of op(A).
template <Scalar T>
Tiled<T> checked_copy(Call& call, std::string_view name, const Region& a, Op op, Part part,
                      const lapack::Options& options) {
  const Tiled<T> copied = result_for<T>(call, a, options);
  load(call, a, copied, op, part);
  check_input(call, copied, {name, op != Op::none}, part);
  return copied;
}

/// The operand of an inverse, and the identity.
template <Scalar T>
std::pair<Tiled<T>, Tiled<T>> factors_and_identity(Call& call, const Region& a, Op op, Part part,
                                                   const lapack::Options& options) {
  call.expect_shape("A", a, {a.rows, a.rows});
  const Tiled<T> factors = checked_copy<T>(call, "A", a, op, part, options);
  const Tiled<T> identity = result_for<T>(call, a, options);
  fill(call.graph(), identity, T{1});
  return {factors, identity};
}

/// What turns the stored triangle into a lower one, and back.
Op lowering(Uplo uplo) { return uplo == Uplo::lower ? Op::none : Op::adjoint; }

/// U = U 2^-cols, after a factorization of A 2^cols. Short of that, an overflow in a column shows in its pivot.
template <Scalar T>
void unscale_factors(Call& call, const Tiled<T>& a, const Exponents& cols) {
  scale(call.graph(), a, {}, -cols, triangle(Uplo::upper));
  const bool pivots_show = cols.empty() && a.cols() <= a.rows();
  check_result(call, a, "a factor", {pivots_show ? Part::Kind::diagonal_only : Part::Kind::all});
}

}  // namespace
}  // namespace tegula::detail

namespace tegula::lapack {

template <Scalar T>
void potrf(Uplo uplo, const View<T>& a, const Options& options) {
  using namespace detail;
  Call call("potrf", {{"A", &a.region(), true}}, Digest().add(uplo, options.tile));
  Graph& graph = call.graph();
  call.expect_shape("A", a.region(), {a.rows(), a.rows()});
  call.expect_work<T>(flops::cholesky(a.rows()));
  const bool lower = uplo == Uplo::lower;
  const Distribution d = tiles_for<T>(call, a.region(), options.tile);
  const TileSize tile = options.tile == TileSize{} ? tuning::cholesky_tile(call.schedule(), d, lower) : d.tile;
  overwrite_in_place<T>(call, {a.region(), tile, triangle(uplo)}, [&](const Permuted<T>& work) {
    const auto entries = diagonal(graph, work.tiles);
    check_input(call, work.tiles, {"A"}, triangle(uplo));
    const Exponents undo = -equilibrate_hermitian(graph, work.tiles, entries.get(), triangle(uplo)).rows;
    const auto failed = factor_cholesky<T>(graph, {work.tiles, lowering(uplo)}, Precision::full).get();
    scale(graph, work.tiles, lower ? undo : Exponents{}, lower ? Exponents{} : undo, triangle(uplo));
    if (failed) refuse_indefinite(call, *failed);
  });
}

template <Scalar T>
std::vector<Index> getrf(const View<T>& a, const Options& options) {
  using namespace detail;
  Call call("getrf", {{"A", &a.region(), true}}, Digest().add(options.tile));
  Graph& graph = call.graph();
  call.expect_work<T>(flops::lu(shape_of(a.region())));
  const LuSettings how{.shows_pivots = true,
                       .gathers_panels = graph.ranks().size() <= tuning::most_ranks_for_gathering};
  std::vector<Index> swaps;
  overwrite_in_place<T>(call, {a.region(), tiles_for<T>(call, a.region(), options.tile).tile},
                        [&](const Permuted<T>& work) {
                          const Norms sizes = check_input(call, work.tiles, {"A"});
                          const Exponents cols = equilibrate_columns(graph, work.tiles, sizes).cols;
                          swaps = factor_lu(graph, work.tiles, how).get();
                          apply_later_swaps(graph, work.tiles, swaps);
                          unscale_factors(call, work.tiles, cols);
                        });
  return swaps;
}

template <Scalar T>
std::vector<T> geqrf(const View<T>& a, const Options& options) {
  using namespace detail;
  Call call("geqrf", {{"A", &a.region(), true}}, Digest().add(options.tile));
  Graph& graph = call.graph();
  call.expect_work<T>(flops::qr(shape_of(a.region())));
  std::vector<T> tau;
  overwrite_in_place<T>(call, {a.region(), tiles_for<T>(call, a.region(), options.tile).tile},
                        [&](const Permuted<T>& work) {
                          const Exponents cols = safe_scaling<T>(check_input(call, work.tiles, {"A"}));
                          scale(graph, work.tiles, {}, cols);
                          Householder<T> q(work.tiles, Precision::full);
                          q.factor(graph);
                          tau = q.tau(graph);
                          unscale_factors(call, work.tiles, cols);
                        });
  return tau;
}

template <Scalar T>
void trtri(Uplo uplo, Diagonal diagonal, const View<T>& a, const Options& options) {
  using namespace detail;
  Call call("trtri", {{"A", &a.region(), true}}, Digest().add(uplo, diagonal, options.tile));
  call.expect_work<T>(flops::cholesky(a.rows()));
  const auto [t, x] = factors_and_identity<T>(call, a.region(), Op::none, read_part(uplo, diagonal), options);
  solve_with_any_pivots(call, "A", {Side::left, uplo, Op::none, diagonal}, t, x, triangle(uplo));
  check_result(call, x, "the inverse", triangle(uplo));
  store_part(call, x, Op::none, a.region(), read_part(uplo, diagonal));
}

// L^-1 is lower triangular, and of a Hermitian inverse one triangle is enough.
template <Scalar T>
void potri(Uplo uplo, const View<T>& a, const Options& options) {
  using namespace detail;
  Call call("potri", {{"A", &a.region(), true}}, Digest().add(uplo, options.tile));
  call.expect_work<T>(2 * flops::cholesky(a.rows()));
  const Part lower = triangle(Uplo::lower);
  const auto [l, x] = factors_and_identity<T>(call, a.region(), lowering(uplo), lower, options);
  for (const Op op : {Op::none, Op::adjoint})
    solve_with_any_pivots(call, "A", {Side::left, Uplo::lower, op}, l, x, lower);
  if (is_complex<T>) rescale(call.graph(), T{1}, x, {Part::Kind::diagonal_only}, true);
  check_result(call, x, "the inverse", lower);
  store_part(call, x, lowering(uplo), a.region(), triangle(uplo));
}

template <Scalar T>
void getri(const View<T>& a, const std::vector<Index>& pivots, const Options& options) {
  using namespace detail;
  Call call("getri", {{"A", &a.region(), true}}, Digest().add(pivots, options.tile));
  const Index n = a.rows();
  if (std::ssize(pivots) != n || std::ranges::any_of(pivots, [n](Index row) { return row < 0 || row >= n; }))
    call.refuse(fmt::format("there must be {} pivots, each from 0 to {}", n, n - 1));
  call.expect_work<T>(4 * flops::cholesky(n));
  const auto [lu, x] = factors_and_identity<T>(call, a.region(), Op::none, {}, options);
  detail::solve_triangular(call.graph(), {Side::left, Uplo::lower, Op::none, Diagonal::unit}, lu, x,
                           triangle(Uplo::lower));
  solve_with_any_pivots(call, "U", {Side::left, Uplo::upper, Op::none}, lu, x);
  permute(call.graph(), Axis::columns, inverse(from_swaps(n, pivots)), x);
  check_result(call, x, "the inverse");
  store_part(call, x, Op::none, a.region(), {});
}

template <Scalar T>
void hegst(int type, Uplo uplo, const View<T>& a, const Source<T>& factor, const Options& options) {
  using namespace detail;
  Call call("hegst", {{"A", &a.region(), true}, {"the factor", &factor.region()}},
            Digest().add(type, uplo, options.tile));
  Graph& graph = call.graph();
  if (type < 1 || type > 3) call.refuse(fmt::format("the type is {}, but must be 1, 2 or 3", type));
  const Index n = a.rows();
  call.expect_shape("A", a.region(), {n, n});
  call.expect_shape("the factor", factor.region(), {n, n});
  call.expect_work<T>((type == 1 ? 3 : 6) * flops::cholesky(n));
  const Part lower = triangle(Uplo::lower);
  const Tiled<T> c = checked_copy<T>(call, "A", a.region(), lowering(uplo), lower, options);
  const Tiled<T> l = checked_copy<T>(call, "the factor", factor.region(), lowering(uplo), lower, options);
  if (type == 1) {
    expect_nonzero_diagonal(call, "the factor", l);
    reduce_to_standard<T>(graph, c, {l});
  } else {
    mirror(graph, c, Uplo::lower);
    detail::multiply_triangular(graph, {Side::right, Uplo::lower, Op::none}, l, c);
    detail::multiply_triangular(graph, {Side::left, Uplo::lower, Op::adjoint}, l, c);
  }
  if (is_complex<T>) rescale(graph, T{1}, c, {Part::Kind::diagonal_only}, true);
  check_result(call, c, "the standard form", lower);
  store_part(call, c, lowering(uplo), a.region(), triangle(uplo));
}

template <Scalar T>
void ungqr(const View<T>& a, const std::vector<T>& tau, const Options& options) {
  using namespace detail;
  Call call("ungqr", {{"A", &a.region(), true}}, Digest().add(tau, options.tile));
  const Index k = std::ssize(tau);
  if (a.cols() > a.rows() || k > a.cols())
    call.refuse(fmt::format("A is {} x {}, but needs as many columns as its {} reflectors, and as many rows as columns",
                            a.rows(), a.cols(), k));
  if (!std::ranges::all_of(tau, is_finite<T>)) call.refuse("tau must be finite");
  call.expect_work<T>(flops::qr(shape_of(a.region())));
  const Tiled<T> q = result_for<T>(call, a.region(), options);
  const Tiled<T> v = allocate_beside(call.graph(), q, k);
  load(call, a.region().block(0, 0, a.rows(), k), v, Op::none, {Part::Kind::strictly_lower});
  check_input(call, v, {"A"});
  fill(call.graph(), q, T{1});
  Householder<T>(call.graph(), v, tau).apply_to_identity(call.graph(), q);
  check_result(call, q, "Q");
  store_part(call, q, Op::none, a.region(), {});
}

#define INSTANTIATE(T)                                                                 \
  template void potrf<T>(Uplo, const View<T>&, const Options&);                        \
  template std::vector<Index> getrf<T>(const View<T>&, const Options&);                \
  template std::vector<T> geqrf<T>(const View<T>&, const Options&);                    \
  template void trtri<T>(Uplo, Diagonal, const View<T>&, const Options&);              \
  template void potri<T>(Uplo, const View<T>&, const Options&);                        \
  template void getri<T>(const View<T>&, const std::vector<Index>&, const Options&);   \
  template void hegst<T>(int, Uplo, const View<T>&, const Source<T>&, const Options&); \
  template void ungqr<T>(const View<T>&, const std::vector<T>&, const Options&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::lapack
