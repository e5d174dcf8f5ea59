#include "codelets/cpu/entrywise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "codelets/cpu/direct.hpp"
#include "codelets/cpu/simd.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace {

/// A transposition goes through squares that stay in L1.
constexpr Index square = 16;

template <Scalar T>
void copy_rows(Transform transform, ConstBlock<T> from, Block<T> to, Index first, Index end, Index j) {
  if (first >= end) return;
  if (transform.transpose) {
    for (Index i = first; i < end; ++i) to(i, j) = from(j, i);
  } else {
    std::copy_n(&from(first, j), end - first, &to(first, j));
  }
  if (is_complex<T> && transform.conjugate) std::transform(&to(first, j), &to(end, j), &to(first, j), conjugate<T>);
}

/// Unlike `std::max`, keeps a NaN.
double larger(double a, double b) { return a >= b || std::isnan(a) ? a : b; }

template <Scalar T>
double largest_part(T x) {
  return larger(std::abs(std::real(x)), std::abs(std::imag(x)));
}

/// Folds the entries of the part into the size of their line, by `step(size, entry, line)`.
template <Scalar T>
void fold(Axis axis, Part part, Block<const T> a, double* sizes, const auto& step) {
  for (Index j = 0; j < a.cols; ++j) {
    const Index end = part.end_row(j, a.rows);
    if (axis == Axis::rows) {
      for (Index i = part.first_row(j, a.rows); i < end; ++i) sizes[i] = step(sizes[i], a(i, j), i);
    } else {
      double size = 0;
      for (Index i = part.first_row(j, a.rows); i < end; ++i) size = step(size, a(i, j), j);
      sizes[j] = size;
    }
  }
}

/// Raises each size to the largest part of its row. Entry i of a column counts for row i modulo `period`.
template <Scalar T>
void raise_to_whole_rows(Block<const T> a, Index period, double* sizes) {
  constexpr Index parts = is_complex<T> ? 2 : 1;
  if (a.rows == 0 || a.cols == 0) return;
  std::vector<Real<T>> storage(static_cast<std::size_t>(parts * a.rows));
  Real<T>* const most = storage.data();
  simd::largest_of_rows<Real<T>>({reinterpret_cast<const Real<T>*>(a.data), parts * a.rows, a.cols, parts * a.ld},
                                 most);
  for (Index first = 0; first < a.rows; first += period) {
    const Real<T>* const row = most + (parts * first);
    for (Index i = 0; i < period; ++i)
      sizes[i] = larger(sizes[i], larger(row[parts * i], row[(parts * i) + parts - 1]));
  }
}

/// The same within a part. Short columns that follow each other are taken as long ones.
template <Scalar T>
void raise_to_rows(Part part, Block<const T> a, double* sizes) {
  constexpr Index joined = 64;
  if (part.kind == Part::Kind::all) {
    const Index done = a.ld == a.rows && a.rows < joined ? a.cols / joined * joined : 0;
    raise_to_whole_rows<T>({a.data, joined * a.rows, done / joined, joined * a.ld}, a.rows, sizes);
    return raise_to_whole_rows(a.col_range(done, a.cols - done), a.rows, sizes);
  }
  if (a.cols == 0) return;
  const Index first = part.first_row(a.cols - 1, a.rows);
  const Index end = std::max(first, part.end_row(0, a.rows));
  raise_to_whole_rows(a.row_range(first, end - first), end - first, sizes + first);
  const auto raise = [](double s, T x, Index) { return larger(s, largest_part(x)); };
  fold(Axis::rows, part, a.row_range(0, first), sizes, raise);
  fold(Axis::rows, part.from(end, 0), a.row_range(end, a.rows - end), sizes + end, raise);
}

template <Scalar T>
void measure_largest_part(Axis axis, Part part, Block<const T> a, double* sizes) {
  if (axis == Axis::rows) return raise_to_rows(part, a, sizes);
  for (Index j = 0; j < a.cols; ++j) {  // Every routine begins with this one, so it runs at the speed of memory.
    const Index first = part.first_row(j, a.rows);
    const Index parts = (part.end_row(j, a.rows) - first) * (is_complex<T> ? 2 : 1);
    sizes[j] = simd::largest(reinterpret_cast<const Real<T>*>(&a(0, j) + first), parts);
  }
}

/// Each line is scaled by a power of two that brings its largest entry near one.
template <Scalar T>
void measure_euclidean(Axis axis, Part part, Block<const T> a, std::span<double> sizes) {
  measure_largest_part(axis, part, a, sizes.data());
  std::vector<double> factors;
  for (double& size : sizes) {
    factors.push_back(std::isnormal(size) ? std::ldexp(1.0, -std::min(std::ilogb(size), 1000)) : 0x1p1000);
    size = 0;
  }
  const auto scaled_square = [factor = factors.data()](T x, Index line) {
    const double re = std::real(x) * factor[line];
    const double im = std::imag(x) * factor[line];
    return (re * re) + (im * im);
  };
  if (axis == Axis::rows) {
    fold(axis, part, a, sizes.data(), [&](double s, T x, Index i) { return s + scaled_square(x, i); });
  } else {
    for (Index j = 0; j < a.cols; ++j) {  // A fold would wait for each sum.
      const Index first = part.first_row(j, a.rows);
      const T* const column = &a(0, j);
      sizes[static_cast<std::size_t>(j)] =
          std::transform_reduce(column + first, column + std::max(first, part.end_row(j, a.rows)), 0.0, std::plus(),
                                [&](T x) { return scaled_square(x, j); });
    }
  }
  std::ranges::transform(sizes, factors, sizes.begin(), [](double s, double factor) { return std::sqrt(s) / factor; });
}

}  // namespace

template <Scalar T>
void copy(Transform transform, ConstBlock<T> from, Block<T> to) {
  const Part part = transform.part;
  if (transform.transpose && part.kind == Part::Kind::all && direct<T>() != nullptr)
    return direct<T>()->transpose(transform.conjugate, from, to);
  const Index width = transform.transpose ? square : to.cols;
  const Index height = transform.transpose ? square : to.rows;
  for (Index j0 = 0; j0 < to.cols; j0 += width) {
    for (Index i0 = 0; i0 < to.rows; i0 += height) {
      for (Index j = j0; j < std::min(j0 + width, to.cols); ++j) {
        copy_rows(transform, from, to, std::max(i0, part.first_row(j, to.rows)),
                  std::min(i0 + height, part.end_row(j, to.rows)), j);
      }
    }
  }
  for (Index j = 0; j < to.cols && !transform.keep_rest; ++j) {
    T* column = &to(0, j);
    std::fill(column, column + part.first_row(j, to.rows), T{});
    std::fill(column + part.end_row(j, to.rows), column + to.rows, T{});
    if (const Index i = j - part.diagonal; part.strict() && i >= 0 && i < to.rows) column[i] = 1;
  }
}

template <Scalar T>
void fill(T elsewhere, T on_diagonal, Index diagonal, Block<T> a) {
  for (Index j = 0; j < a.cols; ++j) {
    std::fill_n(&a(0, j), a.rows, elsewhere);
    if (const Index i = j - diagonal; i >= 0 && i < a.rows) a(i, j) = on_diagonal;
  }
}

template <Scalar T>
void scale(std::span<const int> rows, std::span<const int> cols, Block<T> a, Part part) {
  using R = Real<T>;
  constexpr int safe = (std::numeric_limits<R>::max_exponent / 2) - 1;  // Two such powers have an exact product.
  const bool mild = std::ranges::all_of(rows, [](int exponent) { return std::abs(exponent) <= safe; });
  std::vector<R> factors(static_cast<std::size_t>(a.rows), 1);
  std::ranges::transform(rows, factors.begin(), [](int exponent) { return std::scalbn(R{1}, exponent); });
  const R* const by_row = factors.data();

  for (Index j = 0; j < a.cols; ++j) {
    const int of_column = cols.empty() ? 0 : cols[static_cast<std::size_t>(j)];
    const Index end = part.end_row(j, a.rows);
    if (mild && std::abs(of_column) <= safe) {
      const R by_column = std::scalbn(R{1}, of_column);
      for (Index i = part.first_row(j, a.rows); i < end; ++i) a(i, j) *= by_row[i] * by_column;
      continue;
    }
    for (Index i = part.first_row(j, a.rows); i < end; ++i) {
      const int exponent = of_column + (rows.empty() ? 0 : rows[static_cast<std::size_t>(i)]);
      for (R& x : std::span(reinterpret_cast<R*>(&a(i, j)), is_complex<T> ? 2 : 1)) x = std::scalbn(x, exponent);
    }
  }
}

template <Storable From, Storable To>
void convert(Block<const From> from, Block<To> to) {
  for (Index j = 0; j < to.cols; ++j) {
    for (Index i = 0; i < to.rows; ++i) to(i, j) = static_cast<To>(from(i, j));
  }
}

template <Scalar T>
void flush(Real<T> noise, Block<T> a) {
  for (Index j = 0; j < a.cols; ++j)
    std::replace_if(&a(0, j), &a(0, j) + a.rows, [noise](T x) { return largest_part(x) <= noise; }, T{});
}

template <Scalar T>
void divide_columns(std::span<const Real<T>> divisors, Block<T> a) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) a(i, j) /= divisors.data()[j];
  }
}

template <Scalar T>
void add(Real<T> alpha, ConstBlock<T> a, Block<T> b) {
  for (Index j = 0; j < b.cols; ++j) {
    for (Index i = 0; i < b.rows; ++i) b(i, j) += alpha * a(i, j);
  }
}

template <Scalar T>
void measure(NormKind measure, Axis axis, Part part, Block<const T> a, Block<double> sizes) {
  std::fill_n(sizes.data, sizes.rows, 0.0);
  const auto modulus = [](T x) {
    return std::imag(x) != 0 ? std::hypot(double{std::real(x)}, double{std::imag(x)}) : std::abs(std::real(x));
  };
  switch (measure) {
    case NormKind::largest_part: return measure_largest_part(axis, part, a, sizes.data);
    case NormKind::largest:
      return fold(axis, part, a, sizes.data, [&](double s, T x, Index) { return larger(s, modulus(x)); });
    case NormKind::sum: return fold(axis, part, a, sizes.data, [&](double s, T x, Index) { return s + modulus(x); });
    case NormKind::euclidean:
      return measure_euclidean(axis, part, a, {sizes.data, static_cast<std::size_t>(sizes.rows)});
  }
}

#define INSTANTIATE(T)                                                                \
  template void copy<T>(Transform, ConstBlock<T>, Block<T>);                          \
  template void fill<T>(T, T, Index, Block<T>);                                       \
  template void scale<T>(std::span<const int>, std::span<const int>, Block<T>, Part); \
  template void divide_columns<T>(std::span<const Real<T>>, Block<T>);                \
  template void flush<T>(Real<T>, Block<T>);                                          \
  template void add<T>(Real<T>, ConstBlock<T>, Block<T>);                             \
  template void measure<T>(NormKind, Axis, Part, Block<const T>, Block<double>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

template void convert(Block<const double>, Block<float>);
template void convert(Block<const float>, Block<double>);
template void convert(Block<const float>, Block<Float16>);
template void convert(Block<const float>, Block<BFloat16>);
template void convert(Block<const Float16>, Block<float>);
template void convert(Block<const BFloat16>, Block<float>);
template void convert(Block<const float>, Block<std::complex<float>>);
template void convert(Block<const double>, Block<std::complex<double>>);
template void convert(Block<const std::complex<double>>, Block<std::complex<float>>);
template void convert(Block<const std::complex<float>>, Block<std::complex<double>>);

}  // namespace tegula::detail::cpu
