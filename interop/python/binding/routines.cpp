// The routines whose results are matrices and values. They write to views that the package has made.
#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

using namespace nb::literals;

template <Scalar T>
void bind_spectra(nb::module_& m) {
  using V = const View<T>&;
  using Metric = std::variant<std::monostate, View<T>, Cholesky<T>>;
  m.def(
      "eigh",
      [](V x, V a, bool is_expendable, const Metric& b, const std::optional<View<T>>& start, EighOptions options) {
        if (start) options.start = *start;
        const Eigenvalues<T> found = with_input(a, is_expendable, [&](const auto& input) {
          if (const auto* matrix = std::get_if<View<T>>(&b)) return eigh_into(x, input, *matrix, options);
          if (const auto* factor = std::get_if<Cholesky<T>>(&b)) return eigh_into(x, input, *factor, options);
          return eigh_into(x, input, options);
        });
        return nb::make_tuple(to_numpy(found.values()), found.first(), found.pairs(), to_dict(found.report()));
      },
      "x"_a, "a"_a, "is_expendable"_a, "b"_a.none(), "start"_a.none(), "options"_a);
  m.def(
      "svd",
      [](V u, V vh, V a, bool is_expendable, const std::optional<View<T>>& start, SvdOptions options) {
        if (start) options.start = *start;
        const auto found =
            with_input(a, is_expendable, [&](const auto& input) { return svd_into(u, vh, input, options); });
        return nb::make_tuple(to_numpy(found.values()), to_dict(found.report()));
      },
      "u"_a, "vh"_a, "a"_a, "is_expendable"_a, "start"_a.none(), "options"_a);
  m.def("polar", [](V u, V h, V a, const PolarOptions& options) {
    return to_dict(without_gil([&] { return polar_into(u, h, a, options); }));
  });
  m.def("matrix_function", [](V x, V h, const nb::callable& f, const MatrixFunctionOptions& options) {
    const auto call = [&f](Real<T> value) {
      T image{};
      with_gil([&] { image = nb::cast<T>(f(value)); });
      return image;
    };
    without_gil([&] { return matrix_function_into(x, h, call, options); });
  });
  m.def(
      "pseudo_inverse", [](V x, V a, const RankOptions& options) { pseudo_inverse_into(x, a, options); }, WithoutGil());
  m.def("numerical_rank", [](V a, const RankOptions& options) { return numerical_rank(a, options); }, WithoutGil());
  m.def("condition_number", [](V a) { return condition_number(a); }, WithoutGil());
}

template <Scalar T>
void bind_solves_and_products(nb::module_& m) {
  using V = const View<T>&;
  m.def("solve", [](V x, V a, V b, const SolveOptions& options) {
    return to_dict(without_gil([&] { return solve_into(x, a, b, options); }));
  });
  m.def("norm", [](V a, Norm which) { return norm(a, which); }, WithoutGil());
  m.def("multiply", [](V c, V a, Op op_a, V b, Op op_b) { multiply(T{1}, a, b, T{0}, c, {op_a, op_b}); }, WithoutGil());
  m.def(
      "apply_triangle",
      [](bool solving, V x, Uplo uplo, V a, V b, Side side, Op op, Diagonal diagonal) {
        if (solving) return solve_triangular_into(x, uplo, a, b, {side, op, diagonal});
        multiply_triangular_into(x, uplo, a, b, {side, op, diagonal});
      },
      WithoutGil());
  m.def(
      "invert_triangular", [](V x, Uplo uplo, V a, Diagonal diagonal) { invert_triangular_into(x, uplo, a, diagonal); },
      WithoutGil());
}

template <Scalar T>
nb::dict with_values(const BatchValues<T>& found) {
  nb::dict all = to_dict(static_cast<const BatchInfo&>(found));
  all["values"] = to_numpy(found.values());
  return all;
}

template <Scalar T>
void bind_batches(nb::module_& m) {
  using B = const Batch<T>&;
  m.def("batch_eigh", [](B x, B a, const EighOptions& options) {
    return with_values(without_gil([&] { return eigh_into(x, a, options); }));
  });
  m.def("batch_svd", [](B u, B vh, B a, const SvdOptions& options) {
    return with_values(without_gil([&] { return svd_into(u, vh, a, options); }));
  });
  m.def("batch_qr", [](B q, B r, B a, const BatchQrOptions& options) {
    return to_dict(without_gil([&] { return qr_into(q, r, a, options); }));
  });
  m.def("batch_cholesky", [](B factor, B a, const CholeskyOptions& options) {
    return to_dict(without_gil([&] { return cholesky_into(factor, a, options); }));
  });
  m.def("batch_log_determinant", [](B a) {
    const BatchDeterminants<T> found = without_gil([&] { return log_determinant(a); });
    std::vector<T> signs;
    std::vector<double> logarithms;
    for (const auto& [sign, logarithm] : found.values()) {
      signs.push_back(sign);
      logarithms.push_back(logarithm);
    }
    nb::dict all = to_dict(static_cast<const BatchInfo&>(found));
    all["signs"] = to_numpy(signs);
    all["logarithms"] = to_numpy(logarithms);
    return all;
  });
  m.def("batch_solve", [](B x, B a, B b, const SolveOptions& options) {
    const BatchSolution<T> found = without_gil([&] { return solve_into(x, a, b, options); });
    nb::dict all = to_dict(static_cast<const BatchInfo&>(found));
    all["rcond"] = to_numpy(found.rconds());
    all["error_bound"] = to_numpy(found.error_bounds());
    all["backward_error"] = to_numpy(found.backward_errors());
    return all;
  });
}

}  // namespace

void bind_routines(nb::module_& m) {
  for_each_scalar([&]<Scalar T>() {
    bind_spectra<T>(m);
    bind_solves_and_products<T>(m);
    bind_batches<T>(m);
  });
}

}  // namespace tegula::python
