// The machine that the tests run on, as the command line of the test program chose it.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include <tegula/tegula.hpp>

namespace tegula::test {

/// Spans all ranks. Every rank runs every test.
const Context& ctx();

/// The options that `ctx()` was made with.
ContextOptions options();

/// Another context over the same ranks.
Context make_context(const ContextOptions& options);

/// Whether there is one rank, and no GPU that may be simulated, so that larger cases cost little.
bool is_quick();

/// Every grid of all the ranks.
std::vector<Grid> grids();

/// Small tiles, on the squarest grid.
Distribution small_tiles(TileSize tile = 8);

/// Expects a call of some size to have run where the set-up says.
void expect_placed(const Report& report);

/// A folder that all ranks see, and that goes when the program ends.
const std::filesystem::path& scratch_folder();

#ifndef __clang_analyzer__
using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
#else  // As in `runtime/scalars.hpp`.
using Scalars = testing::Types<double, std::complex<float>>;
#endif

struct ScalarNames {
  template <class T>
  static std::string GetName(int /*index*/) {
    return std::string(name(type_of<T>));
  }
};

/// The message of the `E` that `call` must throw.
template <class E>
std::string thrown(const std::function<void()>& call) {
  try {
    call();
  } catch (const E& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

}  // namespace tegula::test

/// A suite of tests that run for all four types.
#define TEGULA_TYPED_SUITE(Name)        \
  template <class T>                    \
  class Name : public testing::Test {}; \
  TYPED_TEST_SUITE(Name, tegula::test::Scalars, tegula::test::ScalarNames)
