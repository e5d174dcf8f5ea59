#include "algorithms/cholesky/cholesky.hpp"

#include "algorithms/parts/first_failure.hpp"
#include "algorithms/parts/panel.hpp"
#include "codelets/elimination/potrf.hpp"

namespace tegula::detail {

template <Scalar T>
Future<std::optional<Index>> factor_cholesky(Graph& graph, const OpView<T>& a, Precision precision) {
  const auto [side, uplo] = a.op == Op::none ? std::pair(Side::right, Uplo::lower) : std::pair(Side::left, Uplo::upper);
  FirstFailure info(graph);
  for (const Step k : factorization_steps(graph, panels_of(a.matrix, graph.schedule().cholesky_panel))) {
    info.submit(k, Potrf<T>{uplo}, a(k, k));
    broadcast(k.panel(), a(k, k), a.stored({k.end, a.rows()}, k));
    Panel<T> l(k, a, precision);
    for (const Range i : k.below(a)) l.trsm(i, {side, uplo, Op::adjoint}, a(k, k), a(i, k));
    l.broadcast(lower_rows_of(a, k.end), lower_columns_of(a));
    for (const auto [i, j] : k.lower_trailing(a, l)) {
      if (i == j) herk(k.update(j), l(j), a(j, j), a.op);
      if (i != j) gemm(k.update(j), l(i), l(j), a(i, j), a.op);
    }
  }
  return info.result();
}

#define INSTANTIATE(T) template Future<std::optional<Index>> factor_cholesky<T>(Graph&, const OpView<T>&, Precision);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
