#include <tegula/tegula_mpi.h>

#include "tests/interop/local_array.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

template <Scalar T>
constexpr auto c_type = static_cast<tegula_type>(TEGULA_F32 + static_cast<int>(type_of<T>));

/// On a 2 x 2 grid whose ranks go down its columns.
template <Scalar T>
struct CyclicArray : LocalArray<T> {
  explicit CyclicArray(const Dense& a, int flags = 0)
      : LocalArray<T>(a, {{2, 2}, world_rank() % 2, world_rank() / 2}),
        array(tegula_block_cyclic(c_type<T>, this->entries.data(), a.rows, a.cols, this->ld(), 3, 3, 2, 2)) {
    array.flags = flags | TEGULA_COLUMN_MAJOR_GRID;
    array.source_row = array.source_col = 1;
  }

  tegula_array array;
};

template <Scalar T>
struct Column {
  explicit Column(Index size) : entries(size), array(tegula_local(c_type<T>, entries.data(), size, 1, size)) {}

  [[nodiscard]] Values values() const { return {entries.begin(), entries.end()}; }

  std::vector<T> entries;
  tegula_array array;
};

class CInterface : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(tegula_create_on_comm(&context, MPI_COMM_WORLD, 1, 0), TEGULA_OK); }
  void TearDown() override { tegula_destroy(context); }

  tegula_context* context = nullptr;
};

template <class T>
class CTest : public CInterface {};
TYPED_TEST_SUITE(CTest, Scalars, ScalarNames);

TYPED_TEST(CTest, SolvesAndFactorsBlockCyclicArrays) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 14, 9);
  const Dense b = noise(type_of<T>, 14, 2, 2);
  CyclicArray<T> matrix(a);
  const CyclicArray<T> right(b);
  CyclicArray<T> x({9, 2});
  int64_t rank = 0;
  double rcond = 0;
  EXPECT_EQ(tegula_solve(this->context, &matrix.array, &right.array, &x.array, &rank, &rcond), TEGULA_OK);
  EXPECT_EQ(rank, 9);
  EXPECT_GT(rcond, 0.01);
  expect_solution(type_of<T>, a, b, x.gathered());

  CyclicArray<T> r({9, 9});
  matrix.array.flags |= TEGULA_OVERWRITE;
  EXPECT_EQ(tegula_qr(this->context, &matrix.array, &matrix.array, &r.array), TEGULA_OK);
  const Dense q = matrix.gathered();
  expect_qr(type_of<T>, a, q, r.gathered());
}

TYPED_TEST(CTest, FindsAsManyValuesAsThereIsRoomFor) {
  using T = TypeParam;
  const Dense a = definite(type_of<T>, 10);
  const CyclicArray<T> upper(triangle_of(a, Uplo::upper, NAN), TEGULA_UPPER);
  const CyclicArray<T> four(Wide{4} * eye(10, 10));
  CyclicArray<T> x({10, 3});
  const Column<Real<T>> some(3);
  EXPECT_EQ(tegula_eigh(this->context, &upper.array, &four.array, 2, &some.array, &x.array), TEGULA_OK);
  const Values all = lapack_eigenvalues(Wide{0.25} * a);
  expect_values(type_of<T>, some.values(), {all.begin() + 2, all.begin() + 5}, 10, all.back());
  expect_eigenpairs(type_of<T>, Wide{0.25} * a, some.values(), Wide{2} * x.gathered());

  const Dense wide = noise(type_of<T>, 3, 8);
  const CyclicArray<T> matrix(wide);
  CyclicArray<T> u({3, 3});
  CyclicArray<T> vh({8, 8});
  EXPECT_EQ(tegula_svd(this->context, &matrix.array, &some.array, &u.array, &vh.array), TEGULA_OK);
  const Dense left = u.gathered();
  expect_triplets(type_of<T>, wide, some.values(), left, vh.gathered());
  const Column<Real<T>> one(1);
  EXPECT_EQ(tegula_svd(this->context, &matrix.array, &one.array, nullptr, nullptr), TEGULA_OK);
  EXPECT_EQ(one.entries[0], some.entries[0]);
}

TEST_F(CInterface, GivesEveryRankAStatusAndAMessageAndGoesOn) {
  const CyclicArray<double> zero({4, 4});
  CyclicArray<double> one(eye(4, 4), TEGULA_OVERWRITE);
  const Column<double> values(4);
  const auto expect_failure = [](tegula_status status, tegula_status expected, const char* words) {
    EXPECT_EQ(status, expected);
    EXPECT_THAT(tegula_message(), HasSubstr(words));
  };
  const Column<float> floats(4);
  Column<double> broken(4);
  broken.array.data = world_rank() == 0 ? nullptr : broken.array.data;
  expect_failure(tegula_svd(context, &one.array, &floats.array, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "f64");
  expect_failure(tegula_svd(context, &one.array, &broken.array, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "null");
  expect_failure(tegula_qr(context, &one.array, nullptr, &values.array), TEGULA_INVALID_ARGUMENT, "R must have");
  expect_failure(tegula_qr(context, nullptr, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "A is null");
  const tegula_array* const lopsided = world_rank() == 1 ? &floats.array : &values.array;
  expect_failure(tegula_svd(context, &one.array, lopsided, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "on rank 1");
  expect_failure(tegula_qr(nullptr, &one.array, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "context is null");
  EXPECT_EQ(one.gathered(), eye(4, 4));
  expect_failure(tegula_solve(context, &zero.array, &values.array, &values.array, nullptr, nullptr), TEGULA_SINGULAR,
                 "singular");
  expect_failure(tegula_eigh(context, &one.array, &zero.array, 0, &values.array, nullptr), TEGULA_NOT_POSITIVE_DEFINITE,
                 "pivot 0");
  tegula_context* other = context;
  expect_failure(tegula_create(&other, 1, 999), TEGULA_RESOURCE_ERROR, "999");
  EXPECT_EQ(other, nullptr);
  EXPECT_EQ(tegula_eigh(context, &zero.array, nullptr, 0, &values.array, nullptr), TEGULA_OK);
  EXPECT_STREQ(tegula_message(), "");
}

}  // namespace
}  // namespace tegula::test
