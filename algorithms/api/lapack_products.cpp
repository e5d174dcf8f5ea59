// The level 3 routines of <tegula/lapack.hpp>.
#include <fmt/format.h>

#include "algorithms/api/overwritten.hpp"
#include "algorithms/blas/any_pivots.hpp"
#include "algorithms/blas/permuted_products.hpp"
#include "algorithms/blas/products.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/tuning.hpp"

namespace tegula::detail {
namespace {

/// One call that updates a matrix with products.
template <Scalar T>
class Level3 {
 public:
  Level3(std::string_view routine, const std::vector<Call::Operand>& operands, T alpha, T beta,
         const lapack::Options& options, Digest digest)
      : call(routine, operands, digest.add(alpha, beta, options.tile, options.check_finite)),
        result_(operands.back()),
        checks_(options.check_finite) {
    if (checks_ && !(is_finite(alpha) && is_finite(beta))) call.refuse("alpha and beta must be finite");
    const Distribution d = tiles_for<T>(call, *result_.region, options.tile);
    tile_ = options.tile == TileSize{} ? tuning::product_tile(call.schedule(), shape_of(*result_.region), d) : d.tile;
    depth = options.tile == TileSize{} ? tuning::product_depth(call.schedule(), d) : d.tile.cols;
  }

  /// Its tiles are cut like the result's where their sides meet.
  Permuted<T> read(std::string_view name, const Region& a, Part part = {}) {
    const bool whole_columns = a.distribution().grid.rows == 1 && tile_.rows > depth;
    const Permuted<T> tiles = read_where_it_lies<T>(call, a, {whole_columns ? tile_.rows : depth, depth}, part);
    if (checks_) check_permuted(call, name, a, tiles, part);
    return tiles;
  }

  void update(Overwritten how, bool reads, const auto& work) {
    how.region = *result_.region;
    how.tile = tile_;
    how.has_factors = true;
    if (checks_ && reads) read(result_.name, how.region, how.part);
    call.graph().wait();
    call.graph().return_borrowed();
    overwrite_in_place<T>(call, how, [&](const Permuted<T>& c) {
      work(c);
      if (checks_) check_result(call, c.tiles, "the result", how.part);
    });
  }

  Call call;
  Index depth;

 private:
  Call::Operand result_;
  bool checks_;
  TileSize tile_;
};

Op mirroring(Symmetry symmetry) { return symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose; }

template <Scalar T>
void update_triangle(std::string_view routine, Symmetry symmetry, Uplo uplo, Op op, T alpha, const Region& a,
                     const Region* b, T beta, const Region& c, const lapack::Options& options) {
  Level3<T> job(routine, {{"A", &a}, {"B", b}, {"C", &c, true}}, alpha, beta, options,
                Digest().add(symmetry, uplo, op));
  Graph& graph = job.call.graph();
  const bool hermitian = symmetry == Symmetry::hermitian;
  if (is_complex<T> && op != Op::none && op != mirroring(symmetry))
    job.call.refuse(fmt::format("A is taken as it is or as its {}", hermitian ? "adjoint" : "transpose"));
  if (hermitian && (std::imag(beta) != 0 || (b == nullptr && std::imag(alpha) != 0)))
    job.call.refuse("a scalar that is not real would not leave C Hermitian");
  const Index n = shape_of(a, op).rows;
  const Index k = shape_of(a, op).cols;
  if (b != nullptr) job.call.expect_shape("B", *b, shape_of(a));
  job.call.expect_shape("C", c, {n, n});
  job.call.template expect_work<T>(flops::product(n, n, k) / (b == nullptr ? 2 : 1));
  const Permuted<T> x = job.read("A", a);
  const Permuted<T> y = b == nullptr ? x : job.read("B", *b);
  const Op second = op == Op::none ? mirroring(symmetry) : Op::none;
  job.update({.part = triangle(uplo)}, beta != T{0}, [&](const Permuted<T>& sum) {
    rescale(graph, beta, sum.tiles, triangle(uplo), hermitian);
    if (k == 0 || alpha == T{0}) return;
    add_product_to_triangle<T>(graph, alpha, {x, op}, {y, second}, uplo, symmetry, sum.tiles, job.depth);
    if (b == nullptr) return;
    add_product_to_triangle<T>(graph, hermitian ? conjugate(alpha) : alpha, {y, op}, {x, second}, uplo, symmetry,
                               sum.tiles, job.depth);
  });
}

template <Scalar T>
void act_with_triangle(std::string_view routine, bool solving, TriangularAction action, T alpha, const Region& a,
                       const Region& b, const lapack::Options& options) {
  Level3<T> job(routine, {{"A", &a}, {"B", &b, true}}, alpha, 0, options,
                Digest().add(action.side, action.uplo, action.op, action.diagonal));
  const bool left = action.side == Side::left;
  const Index n = left ? b.rows : b.cols;
  job.call.expect_shape("A", a, {n, n});
  job.call.template expect_work<T>(flops::product(b.rows, b.cols, n) / 2);
  const Permuted<T> t = job.read("A", a, read_part(action.uplo, action.diagonal));
  job.update({.natural_rows = left, .natural_cols = !left}, true, [&](const Permuted<T>& x) {
    if (alpha != T{1}) rescale(job.call.graph(), alpha, x.tiles);
    if (alpha != T{0}) apply_triangle(job.call.graph(), solving, action, t, x.tiles, job.depth);
  });
}

}  // namespace
}  // namespace tegula::detail

namespace tegula::lapack {

template <Scalar T>
void gemm(Op op_a, Op op_b, Number<T> alpha, const Source<T>& a, const Source<T>& b, Number<T> beta, const View<T>& c,
          const Options& options) {
  using namespace detail;
  Level3<T> job("gemm", {{"A", &a.region()}, {"B", &b.region()}, {"C", &c.region(), true}}, alpha, beta, options,
                Digest().add(op_a, op_b));
  const Index m = shape_of(a.region(), op_a).rows;
  const Index k = shape_of(a.region(), op_a).cols;
  const Index n = shape_of(b.region(), op_b).cols;
  job.call.expect_shape("B", b.region(), op_b == Op::none ? Shape{k, n} : Shape{n, k});
  job.call.expect_shape("C", c.region(), {m, n});
  job.call.template expect_work<T>(flops::product(m, n, k));
  const PermutedFactor<T> x{job.read("A", a.region()), op_a};
  const PermutedFactor<T> y{job.read("B", b.region()), op_b};
  job.update({.natural_rows = false, .natural_cols = false}, beta != T{0}, [&](const Permuted<T>& sum) {
    if (k == 0 || alpha == T{0}) return rescale<T>(job.call.graph(), beta, sum.tiles);
    detail::multiply<T>(job.call.graph(), alpha, x, y, beta, sum, job.depth);
  });
}

template <Scalar T>
void hemm(Symmetry symmetry, Side side, Uplo uplo, Number<T> alpha, const Source<T>& a, const Source<T>& b,
          Number<T> beta, const View<T>& c, const Options& options) {
  using namespace detail;
  Level3<T> job("hemm", {{"A", &a.region()}, {"B", &b.region()}, {"C", &c.region(), true}}, alpha, beta, options,
                Digest().add(symmetry, side, uplo));
  const bool left = side == Side::left;
  const Index n = left ? b.rows() : b.cols();
  job.call.expect_shape("A", a.region(), {n, n});
  job.call.expect_shape("C", c.region(), shape_of(b.region()));
  job.call.template expect_work<T>(flops::product(b.rows(), b.cols(), n));
  const PermutedFactor<T> whole{job.read("A", a.region(), triangle(uplo)), mirroring(symmetry), triangle(uplo)};
  const PermutedFactor<T> other{job.read("B", b.region())};
  job.update({.natural_rows = false, .natural_cols = false}, beta != T{0}, [&](const Permuted<T>& sum) {
    if (alpha == T{0}) return rescale<T>(job.call.graph(), beta, sum.tiles);
    detail::multiply<T>(job.call.graph(), alpha, left ? whole : other, left ? other : whole, beta, sum, job.depth);
  });
}

template <Scalar T>
void herk(Symmetry symmetry, Uplo uplo, Op op, Number<T> alpha, const Source<T>& a, Number<T> beta, const View<T>& c,
          const Options& options) {
  detail::update_triangle<T>("herk", symmetry, uplo, op, alpha, a.region(), nullptr, beta, c.region(), options);
}

template <Scalar T>
void her2k(Symmetry symmetry, Uplo uplo, Op op, Number<T> alpha, const Source<T>& a, const Source<T>& b, Number<T> beta,
           const View<T>& c, const Options& options) {
  detail::update_triangle<T>("her2k", symmetry, uplo, op, alpha, a.region(), &b.region(), beta, c.region(), options);
}

template <Scalar T>
void trsm(Side side, Uplo uplo, Op op, Diagonal diagonal, Number<T> alpha, const Source<T>& a, const View<T>& b,
          const Options& options) {
  detail::act_with_triangle<T>("trsm", true, {side, uplo, op, diagonal}, alpha, a.region(), b.region(), options);
}

template <Scalar T>
void trmm(Side side, Uplo uplo, Op op, Diagonal diagonal, Number<T> alpha, const Source<T>& a, const View<T>& b,
          const Options& options) {
  detail::act_with_triangle<T>("trmm", false, {side, uplo, op, diagonal}, alpha, a.region(), b.region(), options);
}

#define INSTANTIATE(T)                                                                                     \
  template void gemm<T>(Op, Op, T, const Source<T>&, const Source<T>&, T, const View<T>&, const Options&); \
  template void hemm<T>(Symmetry, Side, Uplo, T, const Source<T>&, const Source<T>&, T, const View<T>&,    \
                        const Options&);                                                                   \
  template void herk<T>(Symmetry, Uplo, Op, T, const Source<T>&, T, const View<T>&, const Options&);       \
  template void her2k<T>(Symmetry, Uplo, Op, T, const Source<T>&, const Source<T>&, T, const View<T>&,     \
                         const Options&);                                                                  \
  template void trsm<T>(Side, Uplo, Op, Diagonal, T, const Source<T>&, const View<T>&, const Options&);    \
  template void trmm<T>(Side, Uplo, Op, Diagonal, T, const Source<T>&, const View<T>&, const Options&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::lapack
