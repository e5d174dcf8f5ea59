// A complex matrix without imaginary parts is worked on in a real copy, in a quarter of the flops. All of these are
// collective.
#pragma once

#include <optional>

#include "algorithms/parts/stored.hpp"
#include "codelets/arithmetic_modes.hpp"

namespace tegula::detail {

/// One component of a part of A, with zeros elsewhere.
template <std::floating_point R>
Tiled<R> component_of(Graph& graph, Component component, const Tiled<std::complex<R>>& a, Part part = {});

/// Writes it into a part of a matrix with the same tiling. The real component comes first.
template <std::floating_point R>
void put_component(Graph& graph, Component component, const Tiled<R>& from, const Tiled<std::complex<R>>& to,
                   Part part = {});

/// Waits. Whether that part has no imaginary component, and there is room for a copy. One column mostly settles it.
template <std::floating_point R>
bool is_real(Graph& graph, const Tiled<std::complex<R>>& a, Part part = {});

/// Whether a matrix is large enough for the test and the copies to pay.
inline bool may_go_real(Shape a) { return std::min(a.rows, a.cols) >= 128; }

/// Waits. A real copy of the part, if that is exact, pays and has room. The report then says so.
template <std::floating_point R>
std::optional<Tiled<R>> real_copy(Call& call, const Tiled<std::complex<R>>& a, Part part = {});

/// The same for a part of some operands, all or none, which become operands in turn. Null ones stay without storage.
template <std::floating_point R>
std::optional<std::vector<Matrix<R>>> real_operands(Call& call,
                                                    const std::vector<std::pair<const Region*, Part>>& operands);

/// A result of the real routine, in the leading columns of `out` if that is given, and else in a new matrix.
template <std::floating_point R>
Matrix<std::complex<R>> complex_result(Call& call, const Matrix<R>& result, const View<std::complex<R>>* out);

template <class R>
std::vector<std::complex<R>> as_complex(const std::vector<R>& values) {
  return {values.begin(), values.end()};
}

}  // namespace tegula::detail
