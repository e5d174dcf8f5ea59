// The factorizations that are kept.
#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

/// What they all have. `load` is found by the name of the class.
template <class F, Scalar T>
nb::class_<F> bind_kept(nb::module_& m, std::string_view stem) {
  return nb::class_<F>(m, typed_name<T>(stem).c_str())
      .def_prop_ro("shape", [](const F& f) { return nb::make_tuple(f.rows(), f.cols()); })
      .def_prop_ro("report", [](const F& f) { return to_dict(f.report()); })
      .def(
          "save", [](const F& f, const std::filesystem::path& folder) { save(f, folder); }, WithoutGil())
      .def_static(
          "load", [](const Context& context, const std::filesystem::path& folder) { return load<F>(context, folder); },
          WithoutGil());
}

template <class F, Scalar T>
nb::class_<F> bind_elimination(nb::module_& m, std::string_view stem) {
  return bind_kept<F, T>(m, stem)
      .def(
          "solve", [](const F& f, const View<T>& b, const View<T>& x, Op op) { f.solve(b, x, op); }, WithoutGil())
      .def(
          "inverse", [](const F& f, const View<T>& x) { f.inverse(x); }, WithoutGil())
      .def("rcond", &F::rcond, WithoutGil());
}

template <Scalar T>
nb::tuple to_tuple(const LogDeterminant<T>& d) {
  return nb::make_tuple(d.sign, d.log_modulus);
}

template <Scalar T>
void bind_eliminations(nb::module_& m) {
  using V = const View<T>&;
  bind_elimination<Cholesky<T>, T>(m, "Cholesky")
      .def(
          "factor", [](const Cholesky<T>& f, V x, Uplo uplo) { f.factor(x, uplo); }, WithoutGil())
      .def(
          "solve_l", [](const Cholesky<T>& f, V b, V x, Op op) { f.solve_l(b, x, op); }, WithoutGil())
      .def(
          "standard_form", [](const Cholesky<T>& f, V a, V x, Uplo uplo) { f.standard_form(a, x, uplo); }, WithoutGil())
      .def("log_determinant", &Cholesky<T>::log_determinant);
  bind_elimination<Lu<T>, T>(m, "Lu")
      .def(
          "l", [](const Lu<T>& f, V x) { f.l(x); }, WithoutGil())
      .def(
          "u", [](const Lu<T>& f, V x) { f.u(x); }, WithoutGil())
      .def("permutation", [](const Lu<T>& f) { return to_numpy(f.permutation()); })
      .def("log_determinant", [](const Lu<T>& f) { return to_tuple(f.log_determinant()); });
  bind_elimination<Ldl<T>, T>(m, "Ldl")
      .def(
          "l", [](const Ldl<T>& f, V x) { f.l(x); }, WithoutGil())
      .def("diagonal", [](const Ldl<T>& f) { return to_numpy(f.diagonal()); })
      .def("subdiagonal", [](const Ldl<T>& f) { return to_numpy(f.subdiagonal()); })
      .def("permutation", [](const Ldl<T>& f) { return to_numpy(f.permutation()); })
      .def("inertia",
           [](const Ldl<T>& f) {
             const auto [positive, negative, zero] = f.inertia();
             return nb::make_tuple(positive, negative, zero);
           })
      .def("log_determinant", [](const Ldl<T>& f) { return to_tuple(f.log_determinant()); });
  m.def("cholesky", [](V a, bool is_expendable, const CholeskyOptions& options) {
    return with_input(a, is_expendable, [&](const auto& input) { return cholesky(input, options); });
  });
  m.def("log_determinant", [](V a) { return to_tuple(without_gil([&] { return log_determinant(a); })); });
  m.def("lu", [](V a, bool is_expendable, const LuOptions& options) {
    return with_input(a, is_expendable, [&](const auto& input) { return lu(input, options); });
  });
  m.def("ldl", [](V a, const LdlOptions& options) { return ldl(a, options); }, WithoutGil());
  m.def("pivoted_cholesky", [](V a, const PivotedCholeskyOptions& options) {
    PivotedCholesky<T> f = without_gil([&] { return pivoted_cholesky(a, options); });
    const nb::object permutation = to_numpy(f.permutation());
    const nb::dict report = to_dict(f.report());
    return nb::make_tuple(std::move(f).factor().view(), permutation, report);
  });
}

template <Scalar T>
void bind_qr(nb::module_& m) {
  using V = const View<T>&;
  bind_kept<Qr<T>, T>(m, "Qr")
      .def(
          "q", [](const Qr<T>& f, V x) { f.q(x); }, WithoutGil())
      .def(
          "r", [](const Qr<T>& f, V x) { f.r(x); }, WithoutGil())
      .def("apply_q", &Qr<T>::apply_q, WithoutGil())
      .def(
          "solve", [](const Qr<T>& f, V b, V x) { f.solve(b, x); }, WithoutGil())
      .def("rank", &Qr<T>::rank, nb::arg("tolerance").none(), WithoutGil())
      .def("permutation", [](const Qr<T>& f) { return to_numpy(f.permutation()); })
      .def("packed", [](const Qr<T>& f, V x) { return to_numpy(without_gil([&] { return f.packed(x); })); });
  bind_kept<UpdatableQr<T>, T>(m, "UpdatableQr")
      .def(
          "add_rows", [](UpdatableQr<T>& f, V a, V b) { f.add_rows(a, b); }, WithoutGil())
      .def(
          "r", [](const UpdatableQr<T>& f, V x) { f.r(x); }, WithoutGil())
      .def(
          "solve",
          [](const UpdatableQr<T>& f, std::optional<double> tolerance) {
            Solution<T> found = without_gil([&] { return f.solve(tolerance); });
            const nb::dict info = to_dict(found);
            return nb::make_tuple(std::move(found).x().view(), info);
          },
          nb::arg("tolerance").none());
  m.def("qr", [](V a, bool is_expendable, const QrOptions& options) {
    return with_input(a, is_expendable, [&](const auto& input) { return qr(input, options); });
  });
  m.def("updatable_qr", [](V a, V b) { return updatable_qr(a, b); }, WithoutGil());
}

}  // namespace

void bind_factorizations(nb::module_& m) {
  for_each_scalar([&]<Scalar T>() {
    bind_eliminations<T>(m);
    bind_qr<T>(m);
  });
}

}  // namespace tegula::python
