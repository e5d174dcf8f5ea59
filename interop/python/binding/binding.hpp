// The module `tegula._core`: the C++ interface on views, once for each scalar type. The package around it makes the
// views of the caller's arrays, and the arrays for the results.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <tegula/tegula.hpp>

namespace tegula::python {

namespace nb = nanobind;

void bind_context(nb::module_& m);
void bind_errors();
void bind_exit();

/// Whether another thread is taking the interpreter down.
bool is_exiting();

void bind_options(nb::module_& m);
void bind_views(nb::module_& m);
void bind_routines(nb::module_& m);
void bind_factorizations(nb::module_& m);

/// Runs Python code within a call. If that raises, the call fails on every rank, and here with that error.
void with_gil(const std::function<void()>& code);

/// Calls `visit.template operator()<T>()` for each type.
void for_each_scalar(const auto& visit) {
  visit.template operator()<float>();
  visit.template operator()<double>();
  visit.template operator()<std::complex<float>>();
  visit.template operator()<std::complex<double>>();
}

/// That of a class for one type.
template <Scalar T>
std::string typed_name(std::string_view stem) {
  return std::string(stem) + '_' + std::string(name(type_of<T>));
}

/// Releases the GIL for a call. The interpreter must not exit under one, so it stops those of daemon threads first, and
/// these never return.
class RunningCall {
 public:
  RunningCall();
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall();

 private:
  PyThreadState* state_;
};

using WithoutGil = nb::call_guard<RunningCall>;

auto without_gil(const auto& call) {
  const RunningCall running;
  return call();
}

/// Calls `routine` without the GIL, with a matrix that it must keep or may overwrite.
template <Scalar T>
auto with_input(const View<T>& a, bool is_expendable, const auto& routine) {
  return without_gil([&] { return is_expendable ? routine(overwrite(a)) : routine(a); });
}

template <class V>
nb::object to_numpy(const std::vector<V>& values) {
  static const V none{};
  const V* const data = values.empty() ? &none : values.data();
  return nb::cast(nb::ndarray<nb::numpy, V>(const_cast<V*>(data), {values.size()}), nb::rv_policy::copy);
}

nb::dict to_dict(const Report& report);
nb::dict to_dict(const SolveInfo& info);
nb::dict to_dict(const BatchInfo& info);

}  // namespace tegula::python
