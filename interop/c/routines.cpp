// The routines of <tegula/tegula.h>.
#include <array>
#include <cstdio>
#include <functional>
#include <tuple>

#include "interop/c/arrays.hpp"

#ifdef TEGULA_MPI
#include <tegula/mpi.hpp>
#endif

struct tegula_context {  // NOLINT(readability-identifier-naming)
  tegula::Context context;
};

namespace tegula::c {
namespace {

// A string would be destroyed before the static destructors, which may still make calls.
thread_local std::array<char, 2048> message;

tegula_status status_of(const std::exception& error) {
  if (dynamic_cast<const InvalidArgument*>(&error) != nullptr) return TEGULA_INVALID_ARGUMENT;
  if (dynamic_cast<const Singular*>(&error) != nullptr) return TEGULA_SINGULAR;
  if (dynamic_cast<const NotPositiveDefinite*>(&error) != nullptr) return TEGULA_NOT_POSITIVE_DEFINITE;
  return dynamic_cast<const NumericalError*>(&error) != nullptr ? TEGULA_NUMERICAL_ERROR : TEGULA_RESOURCE_ERROR;
}

tegula_status guarded(const std::function<void()>& action) {
  try {
    message[0] = '\0';
    action();
    return TEGULA_OK;
  } catch (const std::exception& error) {
    std::ignore = std::snprintf(message.data(), message.size(), "%s", error.what());
    return status_of(error);
  }
}

tegula_status create(tegula_context** out, const std::function<Context()>& make) {
  return guarded([&] {
    if (out == nullptr) throw InvalidArgument("the place for the context is null");
    *out = nullptr;
    *out = new tegula_context{make()};
  });
}

/// Calls a lambda that is a template over the type of A.
template <class Routine>
tegula_status call(const tegula_context* handle, const tegula_array* a, const Routine& routine) {
  return guarded([&] {
    if (handle == nullptr) throw InvalidArgument("the context is null");
    switch (type_of_first(handle->context, a)) {
      case Type::f32: return routine.template operator()<float>(handle->context);
      case Type::f64: return routine.template operator()<double>(handle->context);
      case Type::c64: return routine.template operator()<std::complex<float>>(handle->context);
      case Type::c128: return routine.template operator()<std::complex<double>>(handle->context);
    }
  });
}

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
void store(const std::vector<R>& values, const View<R>& column) {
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

const char* tegula_message() { return message.data(); }

tegula_status tegula_create(tegula_context** context, int cpus, int gpus) {
  return create(context, [&] { return Context({.cpus = cpus, .gpus = gpus}); });
}

tegula_status tegula_create_on_fortran_comm(tegula_context** context, [[maybe_unused]] int comm,
                                            [[maybe_unused]] int cpus, [[maybe_unused]] int gpus) {
  return create(context, [&]() -> Context {
#ifdef TEGULA_MPI
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return Context(started != 0 && ended == 0 ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, {.cpus = cpus, .gpus = gpus});
#else
    throw ResourceError("this build of Tegula has no MPI");
#endif
  });
}

void tegula_destroy(tegula_context* context) { delete context; }

tegula_status tegula_solve(tegula_context* context, const tegula_array* a, const tegula_array* b, const tegula_array* x,
                           int64_t* rank, double* rcond) {
  return call(context, a, [&]<class T>(const Context& on) {
    const SolveInfo info = with_input<T>(on, a, "A", [&](const auto& input) {
      return solve_into(view_of<T>(on, x, "X"), input, view_of<T>(on, b, "B"));
    });
    if (rank != nullptr) *rank = info.rank();
    if (rcond != nullptr) *rcond = info.rcond();
  });
}

tegula_status tegula_qr(tegula_context* context, const tegula_array* a, const tegula_array* q, const tegula_array* r) {
  return call(context, a, [&]<class T>(const Context& on) {
    const View<T> left = optional_view<T>(on, q, "Q");
    const View<T> right = optional_view<T>(on, r, "R");
    if (q != nullptr && (q->rows != a->rows || q->cols > a->rows))
      detail::refuse(on, "Q must have the rows of A, and no more columns than rows");
    if (r != nullptr && (r->cols != a->cols || r->rows > a->rows || r->rows < std::min(a->rows, a->cols)))
      detail::refuse(on, "R must have the columns of A, and from min(m, n) to m rows");
    const Qr<T> f = with_input<T>(on, a, "A", [](const auto& input) { return qr(input); });
    // Either factor may lie over an A that is given up, so the smaller waits for the other.
    const Matrix<T> triangle = r != nullptr ? f.r(r->rows > a->cols ? Vectors::full : Vectors::thin) : Matrix<T>();
    if (q != nullptr) f.q(left);
    if (r != nullptr) tegula::copy(triangle.block(0, 0, r->rows, r->cols), right);
  });
}

tegula_status tegula_eigh(tegula_context* context, const tegula_array* a, const tegula_array* b, int64_t first,
                          const tegula_array* values, const tegula_array* vectors) {
  return call(context, a, [&]<class T>(const Context& on) {
    const auto column = values_view<T>(on, values);
    const View<T> x = optional_view<T>(on, vectors, "vectors");
    if (first < 0 || first > a->rows) detail::refuse(on, "first must be from 0 to the order of A");
    const EighOptions options{.vectors = vectors == nullptr ? Vectors::none : Vectors::thin,
                              .uplo = (a->flags & TEGULA_UPPER) != 0 ? Uplo::upper : Uplo::lower,
                              .subset = IndexRange{first, first + column.rows()}};
    const auto pairs = with_input<T>(on, a, "A", [&](const auto& input) {
      if (b == nullptr) return eigh_into(x, input, options);
      return with_input<T>(on, b, "B", [&](const auto& metric) { return eigh_into(x, input, metric, options); });
    });
    store(pairs.values(), column);
  });
}

tegula_status tegula_svd(tegula_context* context, const tegula_array* a, const tegula_array* values,
                         const tegula_array* u, const tegula_array* vh) {
  return call(context, a, [&]<class T>(const Context& on) {
    const auto column = values_view<T>(on, values);
    const View<T> left = optional_view<T>(on, u, "U");
    const View<T> right = optional_view<T>(on, vh, "Vh");
    const Index count = column.rows();
    const SvdOptions options{.u = shape_of(u, count, left.cols()),
                             .vh = shape_of(vh, count, right.rows()),
                             .largest = count == std::min(a->rows, a->cols) ? std::nullopt : std::optional(count)};
    store(with_input<T>(on, a, "A", [&](const auto& input) { return svd_into(left, right, input, options); }).values(),
          column);
  });
}
