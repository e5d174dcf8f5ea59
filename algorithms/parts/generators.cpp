#include "algorithms/parts/generators.hpp"

#include <fmt/format.h>

#include <limits>

#include "algorithms/parts/operands.hpp"
#include "codelets/entrywise/host.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula {
namespace detail {
namespace {

/// A new matrix, whose entries the tasks of `write(graph, tiles)` give.
template <Scalar T>
Matrix<T> make(std::string_view routine, const Context& context, Shape shape, const Distribution& distribution,
               Digest digest, const std::function<void(Graph&, const Tiled<T>&)>& write) {
  Call call(routine, context, digest.add(type_of<T>, shape.rows, shape.cols, distribution));
  if (shape.rows < 0 || shape.cols < 0) call.refuse(fmt::format("a matrix cannot be {} x {}", shape.rows, shape.cols));
  const Tiled<T> a = allocate<T>(call.graph(), shape, complete<T>(call, distribution, shape));
  write(call.graph(), a);
  call.graph().wait();
  return Matrix<T>(own(a.tiles()));
}

/// A multiple of the type's epsilon in [-1, 1).
template <std::floating_point R>
R signed_unit(std::uint64_t bits) {
  constexpr int digits = std::numeric_limits<R>::digits;
  return (static_cast<R>(bits >> (64 - digits)) * std::numeric_limits<R>::epsilon()) - 1;
}

}  // namespace

template <Scalar T>
void generate(Graph& graph, const Tiled<T>& a, const ColumnGenerator<T>& generator) {
  for (const auto [i, j] : tiles_to_write(graph, a)) {
    const auto producer = [generator, i, j](Block<T> out) {
      for (Index col = 0; col < out.cols; ++col) generator(i.begin, j.begin + col, out.rows, &out(0, col));
    };
    graph.submit(Produce<T>{producer}, a(i, j));
  }
}

template <Scalar T>
ColumnGenerator<T> uniform(std::uint64_t seed) {
  return [seed](Index row, Index col, Index count, T* out) {
    const std::uint64_t stream = scramble(scramble(seed) + static_cast<std::uint64_t>(col));
    for (Index i = 0; i < count; ++i) {
      const std::uint64_t bits = scramble(stream + static_cast<std::uint64_t>(row + i));
      out[i] = signed_unit<Real<T>>(bits);
      if constexpr (is_complex<T>) out[i].imag(signed_unit<Real<T>>(scramble(bits)));
    }
  };
}

template <Scalar T>
Region zeros(const Context& context, Index rows, Index cols, const Distribution& distribution) {
  const auto write = [](Graph& graph, const Tiled<T>& a) { fill(graph, a); };
  return make<T>("Matrix", context, {rows, cols}, distribution, {}, write).region();
}

template <Scalar T>
Matrix<T> generate(const Context& context, Index rows, Index cols, const ColumnGenerator<T>& generator,
                   const Distribution& distribution) {
  const auto write = [&](Graph& graph, const Tiled<T>& a) { generate(graph, a, generator); };
  return make<T>("generate", context, {rows, cols}, distribution, {}, write);
}

}  // namespace detail

template <Scalar T>
Matrix<T> identity(const Context& context, Index rows, Index cols, const Distribution& distribution) {
  const auto write = [](detail::Graph& graph, const detail::Tiled<T>& a) { detail::fill(graph, a, T{1}); };
  return detail::make<T>("identity", context, {rows, cols}, distribution, {}, write);
}

template <Scalar T>
Matrix<T> random(const Context& context, Index rows, Index cols, std::uint64_t seed, const Distribution& distribution) {
  const auto write = [seed](detail::Graph& graph, const detail::Tiled<T>& a) {
    generate(graph, a, detail::uniform<T>(seed));
  };
  return detail::make<T>("random", context, {rows, cols}, distribution, detail::Digest().add(seed), write);
}

#define INSTANTIATE(T)                                                                            \
  template void detail::generate<T>(Graph&, const Tiled<T>&, const ColumnGenerator<T>&);          \
  template detail::ColumnGenerator<T> detail::uniform<T>(std::uint64_t);                          \
  template detail::Region detail::zeros<T>(const Context&, Index, Index, const Distribution&);    \
  template Matrix<T> detail::generate<T>(const Context&, Index, Index, const ColumnGenerator<T>&, \
                                         const Distribution&);                                    \
  template Matrix<T> identity<T>(const Context&, Index, Index, const Distribution&);              \
  template Matrix<T> random<T>(const Context&, Index, Index, std::uint64_t, const Distribution&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
