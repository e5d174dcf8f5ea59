// QR, eigh and the SVD in the C interface. The shapes of the arrays that take the results say what is computed.
#include <algorithm>
#include <limits>
#include <vector>

#include "interop/c/call.hpp"
#include "interop/c/options.hpp"
#include "interop/c/results.hpp"

namespace tegula::c {
namespace {

template <Scalar T>
View<T> optional_view(const Context& context, const tegula_array* a, std::string_view argument) {
  return a == nullptr ? View<T>() : view_of<T>(context, a, argument);
}

/// Reads it, so that a fault of the array shows before an input is given up.
template <Scalar T>
View<Real<T>> values_view(const Context& context, const tegula_array* values) {
  const View<Real<T>> column = view_of<Real<T>>(context, values, "values");
  if (column.cols() != 1) detail::refuse(context, "values must be one column");
  (void)gather(column, 0);
  return column;
}

template <class R>
void store(std::vector<R> values, const View<R>& column) {
  values.resize(static_cast<std::size_t>(column.rows()), std::numeric_limits<R>::quiet_NaN());
  tegula::copy(view(column.context(), values.data(), std::ssize(values), 1), column);
}

Vectors shape_of(const tegula_array* factor, Index count, Index vectors) {
  if (factor == nullptr) return Vectors::none;
  return vectors > count ? Vectors::full : Vectors::thin;
}

}  // namespace
}  // namespace tegula::c

using namespace tegula;
using namespace tegula::c;

tegula_status tegula_qr_with(tegula_context* context, const tegula_array* a, const tegula_array* q,
                             const tegula_array* r, const tegula_options* options, tegula_result* result) {
  return call(context, a, [&]<class T>(const Context& on) {
    const QrOptions how = or_refuse(on, qr_options, options);
    if (how.method == QrMethod::pivoted)
      detail::refuse(on, "TEGULA_METHOD_PIVOTED permutes the columns of A, so it needs tegula_factorize");
    const View<T> left = optional_view<T>(on, q, "Q");
    const View<T> right = optional_view<T>(on, r, "R");
    if (q != nullptr && (q->rows != a->rows || q->cols > a->rows))
      detail::refuse(on, "Q must have the rows of A, and no more columns than rows");
    if (r != nullptr && (r->cols != a->cols || r->rows > a->rows || r->rows < std::min(a->rows, a->cols)))
      detail::refuse(on, "R must have the columns of A, and from min(m, n) to m rows");
    const Qr<T> f = with_input<T>(on, a, "A", [&](const auto& input) { return qr(input, how); });
    // Either factor may lie over an A that is given up, so the smaller waits for the other.
    const Matrix<T> triangle = r != nullptr ? f.r(r->rows > a->cols ? Vectors::full : Vectors::thin) : Matrix<T>();
    if (q != nullptr) f.q(left);
    if (r != nullptr) tegula::copy(triangle.block(0, 0, r->rows, r->cols), right);
    describe(f.report(), result);
  });
}

tegula_status tegula_eigh_with(tegula_context* context, const tegula_array* a, const tegula_array* b, int64_t first,
                               const tegula_array* values, const tegula_array* vectors, const tegula_options* options,
                               tegula_result* result) {
  return call(context, a, [&]<class T>(const Context& on) {
    EighOptions how = or_refuse(on, eigh_options, options);
    const auto column = values_view<T>(on, values);
    const View<T> x = optional_view<T>(on, vectors, "vectors");
    if (first < 0 || first > a->rows) detail::refuse(on, "first must be from 0 to the order of A");
    how.vectors = vectors == nullptr ? Vectors::none : Vectors::thin;
    how.uplo = uplo_of(*a);
    how.subset = IndexRange{first, first + column.rows()};
    const auto pairs = with_input<T>(on, a, "A", [&](const auto& input) {
      if (b == nullptr) return eigh_into(x, input, how);
      return with_input<T>(on, b, "B", [&](const auto& metric) { return eigh_into(x, input, metric, how); });
    });
    store(pairs.values(), column);
    describe(pairs.report(), result);
    if (result != nullptr) result->rank = pairs.pairs();
  });
}

tegula_status tegula_svd_with(tegula_context* context, const tegula_array* a, const tegula_array* values,
                              const tegula_array* u, const tegula_array* vh, const tegula_options* options,
                              tegula_result* result) {
  return call(context, a, [&]<class T>(const Context& on) {
    SvdOptions how = or_refuse(on, svd_options, options);
    const auto column = values_view<T>(on, values);
    const View<T> left = optional_view<T>(on, u, "U");
    const View<T> right = optional_view<T>(on, vh, "Vh");
    const Index count = column.rows();
    how.u = shape_of(u, count, left.cols());
    how.vh = shape_of(vh, count, right.rows());
    if (count != std::min(a->rows, a->cols)) how.largest = count;
    const auto found = with_input<T>(on, a, "A", [&](const auto& input) { return svd_into(left, right, input, how); });
    store(found.values(), column);
    describe(found.report(), result);
  });
}

tegula_status tegula_qr(tegula_context* context, const tegula_array* a, const tegula_array* q, const tegula_array* r) {
  return tegula_qr_with(context, a, q, r, nullptr, nullptr);
}

tegula_status tegula_eigh(tegula_context* context, const tegula_array* a, const tegula_array* b, int64_t first,
                          const tegula_array* values, const tegula_array* vectors) {
  return tegula_eigh_with(context, a, b, first, values, vectors, nullptr, nullptr);
}

tegula_status tegula_svd(tegula_context* context, const tegula_array* a, const tegula_array* values,
                         const tegula_array* u, const tegula_array* vh) {
  return tegula_svd_with(context, a, values, u, vh, nullptr, nullptr);
}
