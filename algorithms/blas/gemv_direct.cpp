#include "algorithms/blas/gemv_direct.hpp"

#include "algorithms/blas/gemv_options.hpp"
#include "algorithms/blas/gemv_tuning.hpp"
#include "codelets/blas/gemv.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "tiles/untiled.hpp"

namespace tegula::detail {

template <Scalar T>
bool gemv_directly(T alpha, const Packed& a, const Packed& x, T beta, const Packed& y, const GemvOptions& options) {
  const Region& region = a.stack.entries;
  if (!region.storage || !is_unattended(*region.storage->context)) return false;
  if (options.ordered || options.launch.warps != 0 || options.launch.blocks != 0) return false;
  const auto array_of = [&](const Packed& operand) {
    return operand.packing == Packing::none ? untiled<T>(operand.stack.entries, *region.storage->context)
                                            : std::nullopt;
  };
  const auto matrix = array_of(a);
  const auto from = array_of(x);
  const auto to = array_of(y);
  if (!matrix || !from || !to || !tuning::gemv_is_one_task({matrix->rows, matrix->cols})) return false;
  const GemvSettings settings = plan_of(options, is_transposed(region));
  const Shape shape = settings.across ? Shape{matrix->cols, matrix->rows} : Shape{matrix->rows, matrix->cols};
  if (Shape{from->rows, from->cols} != Shape{shape.cols, 1} || Shape{to->rows, to->cols} != Shape{shape.rows, 1})
    return false;

  std::vector<T> storage(static_cast<std::size_t>(2 * shape.rows));
  const Block<T> both{storage.data(), shape.rows, 2, shape.rows};
  const Block<T> result = both.col_range(1, 1);
  if (beta != T{0}) cpu::copy<T>({}, *to, result);
  Gemv<T>{settings}.cpu({*matrix}, {*from}, {both.col_range(0, 1)});
  FinishGemv<T>{alpha, beta}.cpu({both.col_range(0, 1)}, {result});
  double largest = 0;
  cpu::measure<T>(NormKind::largest_part, Axis::columns, {}, result, {&largest, 1, 1, 1});
  if (!std::isfinite(largest)) return false;
  cpu::copy<T>({}, result, *to);
  return true;
}

#define INSTANTIATE(T) \
  template bool gemv_directly<T>(T, const Packed&, const Packed&, T, const Packed&, const GemvOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
