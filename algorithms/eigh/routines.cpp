// The routines of <tegula/eigh.hpp>.
#include <fmt/core.h>

#include <tegula/eigh.hpp>

#include "algorithms/basic/asymmetry.hpp"
#include "algorithms/basic/diagonal.hpp"
#include "algorithms/basic/operands.hpp"
#include "algorithms/basic/range.hpp"
#include "algorithms/eigh/band.hpp"
#include "algorithms/eigh/generalized.hpp"
#include "algorithms/elimination/state.hpp"
#include "algorithms/spectrum/chase.hpp"
#include "algorithms/spectrum/condensed.hpp"
#include "algorithms/spectrum/tuning.hpp"
#include "algorithms/spectrum/two_stage_basis.hpp"

namespace tegula::detail {
namespace {

Digest digest_of(const EighOptions& options) {
  Digest digest;
  digest.add(options.vectors, options.uplo, options.subset.index(), options.method, options.tile, options.grid,
             options.placement, options.check_hermitian);
  if (const auto* range = std::get_if<IndexRange>(&options.subset)) digest.add(range->begin, range->end);
  if (const auto* range = std::get_if<ValueRange>(&options.subset)) digest.add(range->lower, range->upper);
  return digest;
}

/// The places of the values that may be wanted.
Range candidates(const Call& call, const EighOptions& options, Index n) {
  if (const auto* range = std::get_if<ValueRange>(&options.subset);
      range != nullptr && !(range->lower <= range->upper)) {
    call.refuse(fmt::format("the range of values is ({}, {}], but its ends must be numbers in order", range->lower,
                            range->upper));
  }
  const auto* range = std::get_if<IndexRange>(&options.subset);
  if (range == nullptr) return {0, n};
  if (range->begin < 0 || range->begin > range->end || range->end > n) {
    call.refuse(
        fmt::format("the range of indices is [{}, {}), but must lie within [0, {})", range->begin, range->end, n));
  }
  return {range->begin, range->end};
}

template <Scalar T>
struct LowerTriangle {
  Tiled<T> entries;
  Sizes sizes;
};

/// A checked Hermitian matrix, to be worked in. An upper triangle is turned, and so copied.
template <Scalar T>
LowerTriangle<T> lower_triangle(Call& call, std::string_view name, Input<T> a, bool spare,
                                const Distribution& distribution, const EighOptions& options) {
  if (options.check_hermitian) {
    expect_hermitian(call, readable<T>(call, a.region), name);
    call.graph().return_borrowed();
  }
  const bool upper = options.uplo == Uplo::upper;
  a.expendable = a.expendable && !spare;
  const Tiled<T> work = working_matrix(call, a, distribution, upper ? Op::adjoint : Op::none, triangle(Uplo::lower));
  return {work, check_input(call, work, {name, upper}, triangle(Uplo::lower))};
}

/// The factors of B, if there is one, once they are known to be of use.
template <Scalar T>
std::optional<Triangles<T>> factors_of(Call& call, const Metric<T>& b, bool spare, const Distribution& distribution,
                                       const EighOptions& options) {
  call.factored = "B";
  if (const auto* given = std::get_if<Cholesky<T>>(&b)) {
    given->state()->expect_sound(call);
    return given->state()->factors;
  }
  const auto* matrix = std::get_if<Input<T>>(&b);
  if (matrix == nullptr) return std::nullopt;
  const Tiled<T> work = lower_triangle(call, "B", *matrix, spare, distribution, options).entries;
  call.stage("cholesky");
  const Balance scaling = balance_hermitian(call.graph(), work, diagonal(call.graph(), work), triangle(Uplo::lower));
  const auto factors = Triangles<T>::by_cholesky(call, Uplo::lower, work, scaling, Precision::full);
  factors.expect_sound(call, factors.examine(call.graph()),
                       singular_tolerance(work.rows(), type_of<T>, Precision::full));
  matrix->consume();
  return factors;
}

}  // namespace

template <Scalar T>
Eigh<T> eigh(const Input<T>& a, const Metric<T>& b, const View<T>* out, const EighOptions& options) {
  const bool with_vectors = options.vectors != Vectors::none;
  if (!with_vectors) out = nullptr;
  const auto* matrix_b = std::get_if<Input<T>>(&b);
  const Region* region_b = matrix_b != nullptr ? &matrix_b->region : nullptr;
  if (const auto* given = std::get_if<Cholesky<T>>(&b)) region_b = state_of(given->state()).operand().region;
  Call call("eigh", {{"A", &a.region}, {"B", region_b}, {"X", region_of(out), true}},
            digest_of(options).add(a.expendable, b.index(), matrix_b != nullptr && matrix_b->expendable));
  Graph& graph = call.graph();

  const Index n = a.region.rows;
  call.expect_shape("A", a.region, {n, n});
  if (region_b != nullptr) call.expect_shape("B", *region_b, {n, n});
  Range places = candidates(call, options, n);
  if (out != nullptr) call.expect_shape("X", out->region(), {n, std::max(out->cols(), places.size())});
  check_placement(call, options.placement);
  const Distribution wanted = overridden(a.region.distribution(), options.tile, options.grid);
  const Distribution distribution = complete<T>(call, wanted, {n, n});

  const bool shared = overlap(call, &a.region, region_b);
  auto [work, sizes] = lower_triangle(call, "A", a, shared, distribution, options);
  const std::optional<Triangles<T>> metric = factors_of(call, b, shared, distribution, options);
  a.consume();
  const auto no_vectors = [&] { return Matrix<T>(own(allocate<T>(graph, {n, 0}, distribution).tiles())); };
  if (places.size() == 0) return {{{}, places.begin, call.finish("two-stage", distribution)}, no_vectors()};

  int exponent = 0;
  if (metric) {
    call.stage("standard form");
    exponent = reduce_to_standard(graph, work, sizes, *metric);
    sizes = check_result(call, work, "the standard form", triangle(Uplo::lower));
  }
  exponent += tame(graph, work, sizes, triangle(Uplo::lower));

  call.stage("band");
  const Band band{.hermitian = true, .order = n, .width = tuning::bandwidth<T>(call.team(), n)};
  TwoStageBasis<T> q{BandReflectors<T>(work.row_range(std::min(band.width, n), n)), {call.team(), band, distribution}};
  Windows<T> blocks = reduce_to_band(graph, work, band.width, with_vectors ? &q.panels : nullptr);
  q.panels.close(graph);

  call.stage("chase");
  cpu::Diagonals tridiagonal =
      chase_bulges(graph, band, std::move(blocks), distribution, with_vectors ? &q.sweeps : nullptr);
  Condensed<T> spectrum(call, std::move(tridiagonal), -exponent, places, distribution, options.placement,
                        with_vectors ? 1 : 0);
  if (const auto* range = std::get_if<ValueRange>(&options.subset)) {
    const auto up_to = [&](double end) {
      return std::ranges::count_if(spectrum.values(), [&](double x) { return x <= end && end != -HUGE_VAL; });
    };
    places = {up_to(range->lower), up_to(range->upper)};
    spectrum.narrow(places);
  }
  spectrum.check(call);

  Matrix<T> vectors = no_vectors();
  if (with_vectors && places.size() > 0) {
    call.stage("tridiagonal vectors");
    vectors = produce_beside<T>(call, work, places.size(), out, wanted, [&](const Tiled<T>& x) {
      std::move(q).transform(call, "", spectrum.vectors(graph, cpu::Basis::right), x);
      if (!metric) return;
      call.stage("back through B");
      recover_vectors(graph, *metric, x);
      check_result(call, x, "a vector");
    });
  }
  return {{spectrum.values(), places.begin, call.finish("two-stage", distribution)}, std::move(vectors)};
}

#define INSTANTIATE(T) template Eigh<T> eigh<T>(const Input<T>&, const Metric<T>&, const View<T>*, const EighOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
