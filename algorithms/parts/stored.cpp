#include "algorithms/parts/stored.hpp"

#include <algorithm>

#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
Stored<T>::Stored(Call& call, const Region& a, Access access, bool transposable)
    : call_(&call),
      region_(&a),
      is_copy_(working_distribution(a) != a.distribution() || (access != Access::read && call.mirrors(a).size() > 1) ||
               (is_transposed(a) && !transposable)),
      transposed_(!is_copy_ && is_transposed(a)) {
  if (is_copy_) {
    tiles_ = allocate<T>(call.graph(), shape_of(a), complete<T>(call, working_distribution(a), shape_of(a)));
    if (access != Access::write) load(call, a, tiles_);
    return;
  }
  const Distribution has = a.distribution();
  const Distribution stored = transposed_ && has.grid != Grid{} ? detail::transposed(has) : has;
  tiles_ = open<T>(a, complete<T>(call, stored, shape_of(a, transposed_ ? Op::transpose : Op::none)).tile);
}

template <Scalar T>
Tiled<T> Stored<T>::beside(const Region& b) const {
  Graph& graph = call_->graph();
  const Tiling tiling = tiles_.tiling();
  if (!call_->aliased() && is_transposed(b) == transposed_ && working_distribution(b) == b.distribution()) {
    const Tiled<T> as_it_lies = open<T>(b, tiling.distribution.tile);
    if (const Tiling its = as_it_lies.tiling(); its.same_rows(tiling) && its.cols == tiling.cols) return as_it_lies;
  }
  const Tiled<T> copied = allocate<T>(graph, tiling);
  load(*call_, b, copied, transposed_ ? Op::transpose : Op::none);
  if (call_->aliased()) {  // Two views of one array have no tile in common, and so no order.
    graph.wait();
    graph.return_borrowed();
  }
  return copied;
}

template <Scalar T>
double Stored<T>::check(const Tiled<T>& tiles, std::string_view name, Part part) const {
  const Norms sizes = check_input(*call_, tiles, {name, transposed_}, part);
  return sizes.empty() ? 0 : std::ranges::max(sizes);
}

template <Scalar T>
void Stored<T>::finish() const {
  const View<T> out(*region_);
  if (is_copy_) deliver(*call_, tiles_, &out, {});
  call_->graph().write_back();
  call_->graph().wait();
}

#define INSTANTIATE(T) template class Stored<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
