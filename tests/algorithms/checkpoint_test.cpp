#include <sys/resource.h>

#include <fstream>
#include <sstream>

#include "runtime/context/context_impl.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

TEGULA_TYPED_SUITE(CheckpointTest);

/// Saves from all ranks, and loads on one of them with other tiles.
template <Savable F>
F reloaded(const F& f) {
  save(f, scratch_folder() / "reloaded");
  return load<F>(ctx(), scratch_folder() / "reloaded", {{5, 7}, {1, 1}, 0, 0, {ctx().ranks() - 1}});
}

double far_apart_units(Index i) { return std::ldexp(1.0, static_cast<int>(i * 7 % 23) - 11); }

/// Collective. Changes files between calls.
void on_first_rank(const std::function<void()>& step) {
  std::array<Index, 1> barrier{0};
  ctx().impl()->ranks().max(barrier);
  if (ctx().rank() == 0) step();
  ctx().impl()->ranks().max(barrier);
}

TYPED_TEST(CheckpointTest, KeepsEveryBitOfScaledTriangularFactors) {
  using T = TypeParam;
  const Dense h = scaled(definite(type_of<T>, 19), far_apart_units, far_apart_units);
  const Dense x = scaled(integers(type_of<T>, 19, 2), [](Index i) { return 1 / far_apart_units(i); });
  const auto b = matrix_of<T>(h * x);
  const auto expect_solves = [&](const auto& f) {
    EXPECT_LT(ratio(type_of<T>, scaled(dense_of(f.solve(b)) - x, far_apart_units), 8 * 19, 19), threshold);
  };
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto f = cholesky(matrix_of<T>(triangle_of(h, uplo, NAN)), {uplo});
    const auto g = reloaded(f);
    EXPECT_EQ(dense_of(g.factor()), dense_of(f.factor()));
    EXPECT_EQ(g.log_determinant(), f.log_determinant());
    expect_solves(g);
  }
  const auto f = lu(matrix_of<T>(h));
  const auto g = reloaded(f);
  EXPECT_EQ(dense_of(g.packed()), dense_of(f.packed()));
  EXPECT_EQ(g.pivots(), f.pivots());
  expect_solves(g);
  EXPECT_EQ(reloaded(lu(Matrix<T>(ctx(), 9, 12), {.allow_singular = true})).zero_pivot(), 0);
  EXPECT_EQ(reloaded(lu(Matrix<T>(ctx(), 0, 3))).cols(), 3);
  EXPECT_EQ(reloaded(cholesky(Matrix<T>(ctx(), 0, 0))).rows(), 0);
}

TYPED_TEST(CheckpointTest, KeepsTheFactorizationsWithSymmetricPivots) {
  using T = TypeParam;
  const Dense x = noise(type_of<T>, 19, 19);
  const auto a = matrix_of<T>(scaled(x - Wide{-1} * op(Op::transpose, x), far_apart_units, far_apart_units));
  const auto f = ldl(a, {.symmetry = Symmetry::symmetric});
  const auto g = reloaded(f);
  EXPECT_EQ(dense_of(g.l()), dense_of(f.l()));
  EXPECT_EQ(std::tuple(g.diagonal(), g.subdiagonal(), g.permutation()),
            std::tuple(f.diagonal(), f.subdiagonal(), f.permutation()));
  EXPECT_EQ(g.log_determinant().sign, f.log_determinant().sign);
  EXPECT_EQ(reloaded(ldl(Matrix<T>(ctx(), 0, 0))).rows(), 0);

  const auto ones = matrix_of<T>({9, 9, [](Index, Index) { return 1; }});
  EXPECT_EQ(reloaded(ldl(ones)).inertia(), (Inertia{1, 0, 8}));
  const auto pivoted = reloaded(pivoted_cholesky(ones));
  EXPECT_EQ(dense_of(pivoted.factor()), dense_of(ones.block(0, 0, 9, 1)));
  EXPECT_EQ(pivoted.permutation().size(), 9);
  EXPECT_EQ(reloaded(eigh(ones, ones, {.b_tolerance = 1e-3})).pairs(), 1);
}

TYPED_TEST(CheckpointTest, KeepsAQrOfEachMethod) {
  using T = TypeParam;
  const Dense a = scaled(noise(type_of<T>, 31, 12), {}, [](Index j) { return j == 3 ? huge(type_of<T>) / 64 : 1; });
  for (const QrMethod method : {QrMethod::householder, QrMethod::tsqr, QrMethod::pivoted, QrMethod::givens}) {
    const auto f = qr(matrix_of<T>(a), {method});
    const auto g = reloaded(f);
    expect_qr(a, g);
    EXPECT_EQ(g.permutation(), f.permutation());
    EXPECT_EQ(g.rank(), 12);
  }
  const Dense tiny_rows = scaled(regular(type_of<T>, 9), units(type_of<T>));
  const Dense x = integers(type_of<T>, 9, 1);
  const auto g = reloaded(qr(matrix_of<T>(tiny_rows)));
  EXPECT_LT(ratio(type_of<T>, dense_of(g.solve(matrix_of<T>(tiny_rows * x))) - x, norm1(x), 9), threshold);
}

TYPED_TEST(CheckpointTest, AnUpdatableQrGoesOn) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 30, 6);
  const Dense b = noise(type_of<T>, 30, 2, 2);
  const auto rows = [](const Dense& all, Index first) { return matrix_of<T>(all.block(first, 0, 10, all.cols)); };
  auto f = updatable_qr(rows(a, 0), rows(b, 0));
  f.add_rows(rows(a, 10), rows(b, 10));
  auto g = reloaded(f);
  g.add_rows(rows(a, 20), rows(b, 20));
  EXPECT_EQ(g.rows(), 30);
  expect_solution(type_of<T>, a, b, dense_of(g.solve().x()));
  EXPECT_EQ(dense_of(reloaded(updatable_qr(rows(a, 0))).r()), dense_of(updatable_qr(rows(a, 0)).r()));
}

TYPED_TEST(CheckpointTest, KeepsSpectra) {
  using T = TypeParam;
  const auto a = matrix_of<T>(definite(type_of<T>, 14));
  const auto pairs = eigh(a, {.subset = IndexRange{3, 9}});
  const auto same_pairs = reloaded(pairs);
  EXPECT_EQ(same_pairs.values(), pairs.values());
  EXPECT_EQ(same_pairs.first(), 3);
  EXPECT_EQ(dense_of(same_pairs.vectors()), dense_of(pairs.vectors()));
  const auto triplets = svd(a, {.u = Vectors::none});
  const auto same_triplets = reloaded(triplets);
  EXPECT_EQ(same_triplets.values(), triplets.values());
  EXPECT_EQ(same_triplets.u().cols(), 0);
  EXPECT_EQ(dense_of(same_triplets.vh()), dense_of(triplets.vh()));
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files{fs::directory_iterator(folder), {}};
  std::ranges::sort(files);
  return files;
}

void edit(const fs::path& path, const std::function<void(std::string&)>& change) {
  std::ostringstream all;
  all << std::ifstream(path, std::ios::binary).rdbuf();
  std::string bytes = all.str();
  change(bytes);
  std::ofstream(path, std::ios::binary) << bytes;
}

TEST(Checkpoint, NamesWhatIsWrongWithAFolder) {
  const fs::path folder = scratch_folder() / "damaged";
  const auto f = lu(matrix_of<double>(regular(Type::f64, 9)));
  const auto error_after = [&](const std::function<void()>& damage) {
    save(f, folder);
    on_first_rank(damage);
    return thrown<FileError>([&] { load<Lu<double>>(ctx(), folder); });
  };
  const auto replacing = [&](const std::string& old, const std::string& by) {
    return [=] {
      edit(folder / "manifest.json", [&](std::string& text) { text.replace(text.find(old), old.size(), by); });
    };
  };
  const auto factors = [&] {
    const auto files = files_in(folder);
    return *std::ranges::find_if(files, [](const fs::path& p) { return p.filename().string().starts_with("factors"); });
  };
  EXPECT_THAT(error_after([&] { edit(factors(), [](std::string& bytes) { bytes[200] ^= 1; }); }),
              HasSubstr("not those that were saved"));
  EXPECT_THAT(error_after([&] { fs::resize_file(factors(), 300); }), HasSubstr("factors-"));
  EXPECT_THAT(error_after([&] { fs::remove(factors()); }), HasSubstr("factors-"));
  EXPECT_THAT(error_after(replacing("\"tf32\": 0", "\"tf32\": 1")), HasSubstr("checksum is wrong"));
  EXPECT_THAT(error_after(replacing("\"version\": 1", "\"version\": 2")), HasSubstr("version 2"));
  EXPECT_THAT(error_after(replacing("{", "")), HasSubstr("not JSON"));
  save(f, folder);
  EXPECT_THAT(thrown<FileError>([&] { load<Qr<double>>(ctx(), folder); }), HasSubstr("holds 'lu' in 'f64'"));
  EXPECT_THAT(thrown<FileError>([&] { load<Lu<float>>(ctx(), folder); }), HasSubstr("'f32' was asked for"));
  EXPECT_THAT(thrown<FileError>([&] { load<Lu<float>>(ctx(), folder / "none"); }), HasSubstr("manifest.json"));
  on_first_rank([&] { std::ofstream(folder / "manifest.json") << "{}"; });
  EXPECT_THAT(thrown<FileError>([&] { save(f, folder); }), HasSubstr("not replaced"));
}

TEST(Checkpoint, IsReplacedWholeOrNotAtAll) {
  const fs::path folder = scratch_folder() / "replaced";
  const auto small = lu(matrix_of<double>(regular(Type::f64, 4)));
  const auto large = updatable_qr(matrix_of<double>(noise(Type::f64, 2, 40)));  // Only R is large, and it comes late.
  save(small, folder);
  const std::size_t count = files_in(folder).size();
  save(small, folder);
  const auto files = files_in(folder);
  EXPECT_EQ(files.size(), count);

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{4096, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  for (const fs::path& target : {folder, folder / "new"}) thrown<ResourceError>([&] { save(large, target); });
  setrlimit(RLIMIT_FSIZE, &before);
  on_first_rank([&] { EXPECT_EQ(files_in(folder), files); });
  EXPECT_EQ(dense_of(load<Lu<double>>(ctx(), folder).packed()), dense_of(small.packed()));
}

// All were made from this matrix, and the updatable QR also from its second column as B.
TEST(Checkpoint, OpensVersionOne) {
  const fs::path samples = fs::path(TEGULA_SAVED_DIR) / "1";
  if (!fs::exists(samples)) GTEST_SKIP() << "the sources are not here";
  const Dense a = scaled(second_difference(3), far_apart_units, far_apart_units);
  const Dense x(3, 1, [](Index i, Index) { return 1 / far_apart_units(i); });
  const auto b = matrix_of<double>(a * x);
  const auto expect_x = [&](const Matrix<double>& found) {  // A QR loses the 2^14 by which the rows differ.
    EXPECT_LT(ratio(Type::f64, scaled(dense_of(found) - x, far_apart_units), 0x1p14, 3), threshold);
  };
  expect_x(load<Cholesky<double>>(ctx(), samples / "cholesky").solve(b));
  expect_x(load<Ldl<double>>(ctx(), samples / "ldl").solve(b));
  const auto pivoted = load<PivotedCholesky<double>>(ctx(), samples / "pivoted_cholesky");
  const Dense lt = op(Op::adjoint, dense_of(pivoted.factor()));
  const Dense reordered = with_columns(op(Op::adjoint, with_columns(a, pivoted.permutation())), pivoted.permutation());
  EXPECT_LT(ratio(Type::f64, reordered - op(Op::adjoint, lt) * lt, norm1(a), 3), threshold);
  expect_x(load<Lu<double>>(ctx(), samples / "lu").solve(b));
  expect_x(load<Qr<double>>(ctx(), samples / "qr").solve(b));
  expect_solution(Type::f64, a, a.block(0, 1, 3, 1),
                  dense_of(load<UpdatableQr<double>>(ctx(), samples / "updatable_qr").solve().x()));
  const auto pairs = load<Eigh<std::complex<float>>>(ctx(), samples / "eigh");
  expect_eigenpairs(Type::c64, a, values_of(pairs), dense_of(pairs.vectors()));
  const auto triplets = load<Svd<float>>(ctx(), samples / "svd");
  expect_triplets(Type::f32, a, values_of(triplets), dense_of(triplets.u()), dense_of(triplets.vh()));
}

}  // namespace
}  // namespace tegula::test
