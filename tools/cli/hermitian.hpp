// A Hermitian input, whose triangles must agree unless --uplo names one.
#pragma once

#include <fmt/format.h>

#include <tegula/error.hpp>

namespace tegula::cli {

/// Makes a call, and names that option if they do not.
auto suggesting_uplo(const auto& call) {
  try {
    return call();
  } catch (const NotHermitian& error) {
    throw InvalidArgument(fmt::format("{}; --uplo lower or --uplo upper reads one triangle only", error.what()));
  }
}

}  // namespace tegula::cli
