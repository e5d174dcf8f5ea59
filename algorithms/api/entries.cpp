// The routines of <tegula/entries.hpp>.
#include <tegula/entries.hpp>

#include "algorithms/parts/converted.hpp"
#include "algorithms/parts/stored.hpp"
#include "codelets/entrywise/host.hpp"
#include "runtime/graph/user_code.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

template <class T>
TileView<T> placed(Block<T> a, Range i, Range j) {
  return {a.data, a.rows, a.cols, a.ld, i.begin, j.begin};
}

}  // namespace

template <Scalar T>
void transform(const View<T>& a, const View<const T>* b, bool reads_a, const TileFunction<T>& f) {
  Call call(reads_a ? "transform" : "generate_into",
            {{"A", &a.region(), true}, {"B", b == nullptr ? nullptr : &b->region()}});
  Graph& graph = call.graph();
  if (b != nullptr) call.expect_shape("B", b->region(), shape_of(a.region()));
  const Stored<T> x(call, a.region(), reads_a ? Access::update : Access::write);
  const Tiled<T> y = b == nullptr ? Tiled<T>() : x.beside(b->region());
  for (const auto [i, j] : tiles_to_write(graph, x.tiles())) {
    const auto change = [&f, rows = i, cols = j, transposed = x.transposed()](Block<T> entries, Block<const T> others) {
      const UserCode inside;
      f(placed(entries, rows, cols), placed(others, rows, cols), transposed);
    };
    if (reads_a) {
      graph.submit(Change<T>{change}, x.tiles()(i, j), b == nullptr ? Windows<T>() : Windows<T>{y(i, j)});
    } else {
      graph.submit(Produce<T>{[change](Block<T> entries) { change(entries, {}); }}, x.tiles()(i, j));
    }
  }
  x.finish();
}

template <class T>
void for_each_tile(const View<T>& a, const std::function<void(const TileView<T>&)>& f) {
  using S = std::remove_const_t<T>;
  constexpr bool writes = !std::is_const_v<T>;
  Call call("for_each_tile", {{"A", &a.region(), writes}});
  Graph& graph = call.graph();
  const Stored<S> x(call, a.region(), writes ? Access::update : Access::read, false);
  const Window<Index> turn = workspace<Index>(1, 1, graph.rank());
  for (const auto [i, j] : writes ? tiles_to_write(graph, x.tiles()) : tiles_to_read(graph, x.tiles())) {
    const auto show = [&f, rows = i, cols = j](Block<T> entries) {
      const UserCode inside;
      f(placed(entries, rows, cols));
    };
    graph.submit(VisitInTurn<T>{show}, x.tiles()(i, j), turn);
  }
  writes ? x.finish() : graph.wait();
}

template <Scalar From, Scalar To>
Matrix<To> convert(const View<const From>& a) {
  Call call("convert", {{"A", &a.region()}}, Digest().add(type_of<To>));
  Graph& graph = call.graph();
  const Stored<From> stored(call, a.region(), Access::read, false);
  stored.check(stored.tiles(), "A");
  const Shape shape = shape_of(a.region());
  const Tiled<To> result = allocate<To>(graph, shape, complete<To>(call, working_distribution(a.region()), shape));
  Tiled<From> from = stored.tiles();
  if (const Tiling its = from.tiling(); !its.same_rows(result.tiling()) || its.cols != result.tiling().cols)
    copy(graph, stored.tiles(), from = allocate<From>(graph, result.tiling()));

  // The precision changes first.
  using Rounded = std::conditional_t<is_complex<From>, std::complex<Real<To>>, Real<To>>;
  if constexpr (std::same_as<From, To>) {
    copy(graph, from, result);
  } else if constexpr (std::same_as<Rounded, To>) {
    convert(graph, from, result);
  } else {
    convert(graph, as_type<Rounded>(graph, from), result);
  }
  if (sizeof(Real<To>) < sizeof(Real<From>)) check_result(call, result, "an entry");
  graph.wait();
  return Matrix<To>(own(result.tiles()));
}

#define INSTANTIATE(T)                                                                                              \
  template void transform<T>(const View<T>&, const View<const T>*, bool, const TileFunction<T>&);                   \
  template void for_each_tile<T>(const View<T>&, const std::function<void(const TileView<T>&)>&);                   \
  template void for_each_tile<const T>(const View<const T>&, const std::function<void(const TileView<const T>&)>&); \
  template Matrix<std::complex<float>> convert(const View<const T>&);                                               \
  template Matrix<std::complex<double>> convert(const View<const T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE
template Matrix<float> convert(const View<const float>&);
template Matrix<float> convert(const View<const double>&);
template Matrix<double> convert(const View<const float>&);
template Matrix<double> convert(const View<const double>&);

}  // namespace tegula::detail
