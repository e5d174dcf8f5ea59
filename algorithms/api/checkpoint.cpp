// The routines of <tegula/checkpoint.hpp>. Factors are saved as they were scaled, so nothing is rounded or overflows.
#include <tegula/checkpoint.hpp>

#include <algorithm>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/api/qr_state.hpp"
#include "algorithms/api/saved_folder.hpp"
#include "algorithms/api/updatable_qr_state.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/operands.hpp"

namespace tegula {
namespace detail {
namespace {

using Path = std::filesystem::path;

/// A plain matrix with a part of some tiles, and zeros elsewhere. Waits.
template <Scalar T>
Matrix<T> plain_copy(Call& call, const Tiled<T>& a, Part part = {}) {
  return produce<T>(call, a.shape(), nullptr, a.distribution(),
                    [&](const Tiled<T>& to) { copy(call.graph(), a, to, {.part = part}); });
}

Report report_of(Call& call, const FolderReader& folder, const Distribution& distribution) {
  Report report = call.finish(folder.method(), distribution);
  report.tf32 = folder.number("tf32") != 0;
  return report;
}

void write_scaling(FolderWriter& folder, const Equilibration& scaling) {
  folder.vector("row_exponents", scaling.rows);
  folder.vector("column_exponents", scaling.cols);
  folder.vector("column_sizes", scaling.sizes);
}

Equilibration read_scaling(const FolderReader& folder, Index rows, Index cols) {
  return {folder.vector<int>("row_exponents", rows, true), folder.vector<int>("column_exponents", cols, true),
          folder.vector<double>("column_sizes", rows == 0 ? folder.length("column_sizes") : cols)};
}

template <Scalar T>
void write_folder(const Cholesky<T>& f, const Path& path) {
  const CholeskyFactor<T>& factor = f.state().cholesky();
  const Matrix<T> entries = [&] {  // The other triangle may be the caller's.
    Call call("save", {f.state().operand()});
    return plain_copy(call, factor.packed(), triangle(factor.uplo()));
  }();
  FolderWriter folder(entries.context(), path, "cholesky", type_of<T>, f.report());
  folder.matrix<T>("factors", entries);
  folder.number("upper", factor.uplo() == Uplo::upper ? 1 : 0);
  write_scaling(folder, factor.scaling());
  folder.commit();
}

template <Scalar T>
Cholesky<T> read_folder(std::type_identity<Cholesky<T>> /*kind*/, const Context& context, const Path& path,
                        const Distribution& wanted) {
  const FolderReader folder(context, path, "cholesky", type_of<T>);
  const Matrix<T> entries = folder.matrix<T>("factors", wanted);
  folder.expect(entries.rows() == entries.cols(), "factors");
  Equilibration scaling = read_scaling(folder, entries.rows(), entries.cols());
  Call call("load", {{"the factor", &entries.region()}});
  const Tiled<T> tiles = open<T>(entries.region(), {});
  const CholeskyFactor<T> factor(call, folder.number("upper") != 0 ? Uplo::upper : Uplo::lower, tiles,
                                 diagonal(call.graph(), tiles).get(), std::move(scaling));
  return Cholesky<T>(
      std::make_shared<EliminationState<T>>(entries, factor, report_of(call, folder, tiles.distribution())));
}

/// One that is `optional` may be empty.
Permutation read_permutation(const FolderReader& folder, Index count, bool optional = false) {
  Permutation permutation = folder.vector<Index>("permutation", count, optional);
  Permutation sorted = permutation;
  std::ranges::sort(sorted);
  folder.expect(sorted == from_swaps(std::ssize(sorted)), "permutation");
  return permutation;
}

template <Scalar T>
void write_folder(const PivotedCholesky<T>& f, const Path& path) {
  const Context context(Call("save", {{"the factor", &f.factor().region()}}).graph().context());
  FolderWriter folder(context, path, "pivoted_cholesky", type_of<T>, f.report());
  folder.matrix<T>("factor", f.factor());
  folder.vector("permutation", f.permutation());
  folder.commit();
}

template <Scalar T>
PivotedCholesky<T> read_folder(std::type_identity<PivotedCholesky<T>> /*kind*/, const Context& context,
                               const Path& path, const Distribution& wanted) {
  const FolderReader folder(context, path, "pivoted_cholesky", type_of<T>);
  Matrix<T> factor = folder.matrix<T>("factor", wanted);
  Permutation permutation = read_permutation(folder, factor.rows());
  Call call("load", context, {});
  Report report = report_of(call, folder, factor.distribution());
  return {std::move(factor), std::move(permutation), std::move(report)};
}

template <Scalar T>
void write_folder(const Ldl<T>& f, const Path& path) {
  const LdlFactors<T>& factors = f.state().ldl();
  const Matrix<T> entries = [&] {  // The other triangle is workspace.
    Call call("save", {f.state().operand()});
    return plain_copy(call, factors.packed(), triangle(Uplo::lower));
  }();
  FolderWriter folder(entries.context(), path, "ldl", type_of<T>, f.report());
  folder.matrix<T>("factors", entries);
  if (!factors.kept().empty()) folder.matrix<T>("scaled", View<const T>(own(factors.kept().tiles())));
  folder.vector("diagonal", factors.d().diagonal);
  folder.vector("subdiagonal", factors.d().subdiagonal);
  folder.vector("signs", factors.signs());
  folder.vector("permutation", factors.permutation());
  folder.number("symmetric", factors.mirror() == Op::transpose ? 1 : 0);
  write_scaling(folder, factors.scaling());
  folder.commit();
}

template <Scalar T>
Ldl<T> read_folder(std::type_identity<Ldl<T>> /*kind*/, const Context& context, const Path& path,
                   const Distribution& wanted) {
  const FolderReader folder(context, path, "ldl", type_of<T>);
  const Matrix<T> entries = folder.matrix<T>("factors", wanted);
  const Index n = entries.rows();
  folder.expect(n == entries.cols(), "factors");
  LdlPivots<T> pivots{read_permutation(folder, n),
                      {folder.vector<T>("diagonal", n), folder.vector<T>("subdiagonal", n)}};
  auto signs = folder.vector<int>("signs", n);
  Equilibration scaling = read_scaling(folder, n, n);
  const Tiled<T> kept = folder.has("scaled") ? open<T>(folder.matrix<T>("scaled", wanted).region(), {}) : Tiled<T>();
  folder.expect(!folder.has("scaled") || kept.shape() == Shape{n, n}, "scaled");
  Call call("load", {{"the factors", &entries.region()}});
  const Tiled<T> tiles = open<T>(entries.region(), {});
  const LdlFactors<T> factors(tiles, std::move(pivots), std::move(signs),
                              folder.number("symmetric") != 0 ? Op::transpose : Op::adjoint, std::move(scaling), kept);
  return Ldl<T>(std::make_shared<EliminationState<T>>(entries, factors, report_of(call, folder, tiles.distribution())));
}

template <Scalar T>
void write_folder(const Lu<T>& f, const Path& path) {
  const View<const T> entries(*f.state().operand().region);
  FolderWriter folder(entries.context(), path, "lu", type_of<T>, f.report());
  folder.matrix("factors", entries);
  folder.vector("pivots", f.pivots());
  write_scaling(folder, f.state().lu().scaling());
  folder.commit();
}

template <Scalar T>
Lu<T> read_folder(std::type_identity<Lu<T>> /*kind*/, const Context& context, const Path& path,
                  const Distribution& wanted) {
  const FolderReader folder(context, path, "lu", type_of<T>);
  const Matrix<T> entries = folder.matrix<T>("factors", wanted);
  const auto swaps = folder.vector<Index>("pivots", std::min(entries.rows(), entries.cols()));
  for (Index i = 0; const Index other : swaps) folder.expect(i++ <= other && other < entries.rows(), "pivots");
  Equilibration scaling = read_scaling(folder, entries.rows(), entries.cols());
  Call call("load", {{"the factors", &entries.region()}});
  const Tiled<T> tiles = open<T>(entries.region(), {});
  LuFactors<T> factors(call, tiles, diagonal(call.graph(), tiles).get(), swaps, std::move(scaling), true);
  factors.check_determinant(call.graph());
  return Lu<T>(std::make_shared<EliminationState<T>>(entries, factors, report_of(call, folder, tiles.distribution())));
}

template <Scalar T>
void write_folder(const Qr<T>& f, const Path& path) {
  const QrState<T>& state = f.state();
  View<const T> entries(state.memory);
  std::optional<Matrix<T>> kept;
  std::vector<T> tau;
  Report report = state.report;
  {
    Call call("save", {state.operand()});
    const QrFactors<T> blocked = state.factors.blocked(call.graph());
    tau = blocked.householder()->tau(call.graph());
    if (blocked.matrix().tiles() != state.factors.matrix().tiles()) entries = plain_copy(call, blocked.matrix());
    if (state.kept) kept = plain_copy(call, *state.kept);
    if (state.factors.householder() == nullptr) report.method = "householder";
  }
  FolderWriter folder(entries.context(), path, "qr", type_of<T>, report);
  folder.matrix("factors", entries);
  folder.vector("tau", tau);
  folder.vector("permutation", state.factors.permutation());
  folder.vector("column_exponents", state.factors.exponents());
  if (kept) folder.matrix<T>("a", *kept);
  folder.number("tiny_rows", state.tiny_rows ? 1 : 0);
  folder.commit();
}

template <Scalar T>
Qr<T> read_folder(std::type_identity<Qr<T>> /*kind*/, const Context& context, const Path& path,
                  const Distribution& wanted) {
  const FolderReader folder(context, path, "qr", type_of<T>);
  Matrix<T> entries = folder.matrix<T>("factors", wanted);
  const Shape shape = shape_of(entries.region());
  const auto tau = folder.vector<T>("tau", std::min(shape.rows, shape.cols));
  const auto permutation = read_permutation(folder, shape.cols, true);
  const auto exponents = folder.vector<int>("column_exponents", shape.cols, true);
  const bool tiny_rows = folder.number("tiny_rows") != 0;
  std::optional<Matrix<T>> a;
  if (tiny_rows || folder.has("a")) a = folder.matrix<T>("a", entries.distribution());
  folder.expect(!a || shape_of(a->region()) == shape, "a");

  Call call("load", {{"the factors", &entries.region()}, {"A", a ? &a->region() : nullptr}});
  const Tiled<T> tiles = open<T>(entries.region(), {});
  QrFactors<T> factors(call.graph(), tiles, tau, permutation, exponents);
  return Qr<T>(std::make_shared<QrState<T>>(
      QrState<T>{entries.region(), std::move(factors), report_of(call, folder, tiles.distribution()),
                 a ? std::optional(open<T>(a->region(), {})) : std::nullopt, tiny_rows}));
}

template <Scalar T>
void write_folder(const UpdatableQr<T>& f, const Path& path) {
  const UpdatableQrState<T>& state = f.state();
  std::map<std::string, Matrix<T>> matrices;
  {
    Call call("save", {state.operand()});
    matrices["r"] = plain_copy(call, state.reduced.r, triangle(Uplo::upper));
    matrices["qhb"] = plain_copy(call, state.reduced.c);
    if (!state.rows.kept.empty()) {
      const auto [a, b] = state.kept_rows(call.graph());
      matrices["a"] = plain_copy(call, a);
      matrices["b"] = plain_copy(call, b);
    }
  }
  FolderWriter folder(state.memory.context(), path, "updatable_qr", type_of<T>, state.report);
  for (const auto& [name, matrix] : matrices) folder.matrix<T>(name, matrix);
  folder.number("rows", state.rows.count);
  folder.number("rotated_rows", state.rows.rotated);
  folder.vector("row_extremes", state.rows.extremes);
  folder.vector("residuals", state.rows.residuals);
  folder.commit();
}

template <Scalar T>
UpdatableQr<T> read_folder(std::type_identity<UpdatableQr<T>> /*kind*/, const Context& context, const Path& path,
                           const Distribution& wanted) {
  const FolderReader folder(context, path, "updatable_qr", type_of<T>);
  const Matrix<T> r = folder.matrix<T>("r", wanted);
  const auto tiles_of = [&](const std::string& name, Index rows, std::optional<Index> cols) {
    const Matrix<T> matrix = folder.matrix<T>(name, r.distribution());
    folder.expect(matrix.rows() == rows && cols.value_or(matrix.cols()) == matrix.cols(), name);
    return open<T>(matrix.region(), {});
  };
  folder.expect(r.rows() == r.cols(), "r");
  const Reduced<T> reduced{open<T>(r.region(), {}), tiles_of("qhb", r.rows(), {})};
  FoldedRows<T> rows{folder.number("rows"), folder.number("rotated_rows"),
                     folder.vector<double>("row_extremes", 2, true),
                     folder.vector<double>("residuals", reduced.c.cols(), true)};
  if (folder.has("a"))
    rows.kept.push_back({tiles_of("a", rows.count, r.cols()), tiles_of("b", rows.count, reduced.c.cols())});
  Call call("load", {{"R", &r.region()}});
  return UpdatableQr<T>(std::make_shared<UpdatableQrState<T>>(
      UpdatableQrState<T>{reduced, rows, report_of(call, folder, r.distribution())}));
}

template <Scalar T>
void write_folder(const Eigh<T>& f, const Path& path) {
  const Context context(Call("save", {{"the vectors", &f.vectors().region()}}).graph().context());
  FolderWriter folder(context, path, "eigh", type_of<T>, f.report());
  folder.vector("values", f.values());
  folder.number("first", f.first());
  if (f.pairs() != f.vectors().rows()) folder.number("pairs", f.pairs());
  folder.matrix<T>("vectors", f.vectors());
  folder.commit();
}

template <Scalar T>
Eigh<T> read_folder(std::type_identity<Eigh<T>> /*kind*/, const Context& context, const Path& path,
                    const Distribution& wanted) {
  const FolderReader folder(context, path, "eigh", type_of<T>);
  auto values = folder.vector<Real<T>>("values", folder.length("values"));
  Matrix<T> vectors = folder.matrix<T>("vectors", wanted);
  Call call("load", context, {});
  Report report = report_of(call, folder, vectors.distribution());
  const Index pairs = folder.has_number("pairs") ? folder.number("pairs") : vectors.rows();
  return {{std::move(values), folder.number("first"), pairs, std::move(report)}, std::move(vectors)};
}

template <Scalar T>
void write_folder(const Svd<T>& f, const Path& path) {
  const Context context(Call("save", {{"U", &f.u().region()}, {"V^H", &f.vh().region()}}).graph().context());
  FolderWriter folder(context, path, "svd", type_of<T>, f.report());
  folder.vector("values", f.values());
  folder.matrix<T>("u", f.u());
  folder.matrix<T>("vh", f.vh());
  folder.commit();
}

template <Scalar T>
Svd<T> read_folder(std::type_identity<Svd<T>> /*kind*/, const Context& context, const Path& path,
                   const Distribution& wanted) {
  const FolderReader folder(context, path, "svd", type_of<T>);
  auto values = folder.vector<Real<T>>("values", folder.length("values"));
  Matrix<T> u = folder.matrix<T>("u", wanted);
  Matrix<T> vh = folder.matrix<T>("vh", wanted);
  Call call("load", context, {});
  Report report = report_of(call, folder, u.distribution());
  return {{std::move(values), std::move(report)}, std::move(u), std::move(vh)};
}

}  // namespace
}  // namespace detail

template <Savable F>
void save(const F& f, const std::filesystem::path& folder) {
  detail::write_folder(f, folder);
}

template <Savable F>
F load(const Context& context, const std::filesystem::path& folder, const Distribution& distribution) {
  return detail::read_folder(std::type_identity<F>(), context, folder, distribution);
}

#define INSTANTIATE_KIND(F)                                      \
  template void save<F>(const F&, const std::filesystem::path&); \
  template F load<F>(const Context&, const std::filesystem::path&, const Distribution&);
#define INSTANTIATE(T)                 \
  INSTANTIATE_KIND(Cholesky<T>)        \
  INSTANTIATE_KIND(PivotedCholesky<T>) \
  INSTANTIATE_KIND(Ldl<T>)             \
  INSTANTIATE_KIND(Lu<T>)              \
  INSTANTIATE_KIND(Qr<T>)              \
  INSTANTIATE_KIND(UpdatableQr<T>)     \
  INSTANTIATE_KIND(Eigh<T>)            \
  INSTANTIATE_KIND(Svd<T>)
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE
#undef INSTANTIATE_KIND

}  // namespace tegula
