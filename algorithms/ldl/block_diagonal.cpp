#include "algorithms/ldl/block_diagonal.hpp"

#include <cmath>

#include "algorithms/parts/entrywise.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
T mirrored(T x, Op mirror) {
  return mirror == Op::adjoint ? conjugate(x) : x;
}

/// Calls `visit(k, is_pair)` for the start of each block.
template <Scalar T>
void for_each_block(const BlockDiagonal<T>& d, const auto& visit) {
  for (Index k = 0, order = 0; k < d.size(); k += order) {
    order = d.order_at(k);
    visit(static_cast<std::size_t>(k), order == 2);
  }
}

/// That of a block of order two, over the modulus of its largest entry.
template <Scalar T>
T scaled_determinant(const BlockDiagonal<T>& d, std::size_t k, Op mirror) {
  const T below = d.subdiagonal[k];
  const Real<T> size = std::abs(below);
  return (d.diagonal[k] / size * d.diagonal[k + 1]) - (below / size * mirrored(below, mirror));
}

}  // namespace

template <Scalar T>
double frobenius_norm(const BlockDiagonal<T>& d) {
  double norm = 0;
  for (const auto* entries : {&d.diagonal, &d.subdiagonal, &d.subdiagonal}) {
    for (const T x : *entries) norm = std::hypot(norm, double{std::abs(x)});
  }
  return norm;
}

template <Scalar T>
BlockDiagonal<T> at_least(BlockDiagonal<T> d, double size) {
  for_each_block(d, [&](std::size_t k, bool is_pair) {
    if (std::abs(is_pair ? d.subdiagonal[k] : d.diagonal[k]) >= size) return;
    d.diagonal[k] = d.diagonal[is_pair ? k + 1 : k] = static_cast<Real<T>>(size);
    d.subdiagonal[k] = 0;
  });
  return d;
}

template <Scalar T>
BlockDiagonal<T> inverted(BlockDiagonal<T> d, Op mirror) {
  for_each_block(d, [&](std::size_t k, bool is_pair) {
    const T divisor = is_pair ? scaled_determinant(d, k, mirror) : d.diagonal[k];
    if (!is_pair) {
      d.diagonal[k] = T{1} / divisor;
      return;
    }
    const Real<T> size = std::abs(d.subdiagonal[k]);
    d.diagonal[k] = std::exchange(d.diagonal[k + 1], d.diagonal[k] / size / divisor) / size / divisor;
    d.subdiagonal[k] = -d.subdiagonal[k] / size / divisor;
  });
  return d;
}

template <Scalar T>
std::vector<T> factors_of_determinant(const BlockDiagonal<T>& d, Op mirror) {
  std::vector<T> factors = d.diagonal;
  for_each_block(d, [&](std::size_t k, bool is_pair) {
    if (!is_pair) return;
    factors[k] = std::abs(d.subdiagonal[k]);
    factors[k + 1] = scaled_determinant(d, k, mirror);
  });
  return factors;
}

// The larger value of a pair is about its Frobenius norm, and has the sign of its trace.
template <Scalar T>
std::vector<int> signs_of(const BlockDiagonal<T>& d, Op mirror, const Norms& lengths, double noise) {
  std::vector<int> signs(d.diagonal.size());
  const auto scaled = [&](T x, std::size_t i, std::size_t j) {
    return std::complex<double>(x) / lengths[i] / lengths[j];
  };
  const auto sign = [&](double size, bool negative) {
    return size > noise ? (negative && mirror == Op::adjoint ? -1 : 1) : 0;
  };
  for_each_block(d, [&](std::size_t k, bool is_pair) {
    const std::complex<double> first = scaled(d.diagonal[k], k, k);
    signs[k] = sign(std::abs(first), first.real() < 0);
    if (!is_pair) return;
    const std::complex<double> second = scaled(d.diagonal[k + 1], k + 1, k + 1);
    const double off = std::abs(scaled(d.subdiagonal[k], k, k + 1));
    const double larger = std::hypot(std::abs(first), std::abs(second), off);
    const bool negative = (first + second).real() < 0;
    signs[k] = sign(larger, negative);
    signs[k + 1] = sign(off / larger * std::abs(scaled(scaled_determinant(d, k, mirror), k, k + 1)), !negative);
  });
  return signs;
}

template <Scalar T>
void multiply_block_diagonal(Graph& graph, const BlockDiagonal<T>& d, Op mirror, const Tiled<T>& c) {
  Permutation partners = from_swaps(d.size());
  std::vector<T> couplings(d.diagonal.size());
  for_each_block(d, [&](std::size_t k, bool is_pair) {
    if (!is_pair) return;
    std::swap(partners[k], partners[k + 1]);
    couplings[k] = mirrored(d.subdiagonal[k], mirror);
    couplings[k + 1] = d.subdiagonal[k];
  });
  const Tiled<T> exchanged = clone(graph, c);
  permute(graph, Axis::rows, partners, exchanged);
  multiply_lines(graph, exchanged, Axis::rows, couplings);
  multiply_lines(graph, c, Axis::rows, d.diagonal);
  add(graph, exchanged, c);
}

#define INSTANTIATE(T)                                                                      \
  template double frobenius_norm<T>(const BlockDiagonal<T>&);                               \
  template BlockDiagonal<T> at_least<T>(BlockDiagonal<T>, double);                          \
  template BlockDiagonal<T> inverted<T>(BlockDiagonal<T>, Op);                              \
  template std::vector<T> factors_of_determinant<T>(const BlockDiagonal<T>&, Op);           \
  template std::vector<int> signs_of<T>(const BlockDiagonal<T>&, Op, const Norms&, double); \
  template void multiply_block_diagonal<T>(Graph&, const BlockDiagonal<T>&, Op, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
