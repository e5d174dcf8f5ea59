// What became of one matrix of a batch.
#pragma once

#include <string_view>

namespace tegula {

/// Its results are NaN, unless it is `ok` or `not_converged`.
enum class Status {
  ok,
  not_finite,     ///< Its input holds a NaN or an infinity.
  not_hermitian,  ///< Only with `check_hermitian`.
  not_converged,  ///< Its results are what the last sweep or refinement left.
  singular,       ///< It is singular or rank-deficient to working precision.
  overflow,       ///< A result is beyond the range of the type.
  not_positive_definite,
};

constexpr std::string_view name(Status status) {
  switch (status) {
    case Status::ok: return "ok";
    case Status::not_finite: return "not_finite";
    case Status::not_hermitian: return "not_hermitian";
    case Status::not_converged: return "not_converged";
    case Status::singular: return "singular";
    case Status::overflow: return "overflow";
    case Status::not_positive_definite: return "not_positive_definite";
  }
  return "unknown";
}

}  // namespace tegula
