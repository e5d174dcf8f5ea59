// Failures. A collective call throws the same exception on every rank, and leaves its context usable.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include <tegula/types.hpp>

namespace tegula {

/// The base of everything that Tegula throws. `what()` names the cause and the place.
class TEGULA_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& what);
  Error(const Error& other) noexcept;
  Error& operator=(const Error&) = default;
  ~Error() override;
};

/// An argument that cannot be used: a wrong shape or option, a NaN, an infinity. No input has been changed.
class TEGULA_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// What the option `check_hermitian` finds, or `ldl` on a diagonal.
class TEGULA_API NotHermitian : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// A file that is missing, unreadable or malformed, or a path that cannot be created.
class TEGULA_API FileError : public Error {
 public:
  using Error::Error;
};

/// Memory, disk space, a device or another resource is missing or has run out.
class TEGULA_API ResourceError : public Error {
 public:
  using Error::Error;
};

/// See `Context::cancel`.
class TEGULA_API Cancelled : public Error {
 public:
  using Error::Error;
};

/// The input is valid, but no answer exists or none was reached.
class TEGULA_API NumericalError : public Error {
 public:
  using Error::Error;
};

/// The matrix is singular or rank-deficient to working precision.
class TEGULA_API Singular : public NumericalError {
 public:
  Singular(const std::string& what, double rcond, std::optional<Index> pivot = {})
      : NumericalError(what), rcond_(rcond), pivot_(pivot) {}

  /// The estimated reciprocal condition number that led to the refusal.
  [[nodiscard]] double rcond() const noexcept { return rcond_; }
  /// The first pivot that is zero, if one is.
  [[nodiscard]] std::optional<Index> pivot() const noexcept { return pivot_; }

 private:
  double rcond_;
  std::optional<Index> pivot_;
};

class TEGULA_API NotPositiveDefinite : public NumericalError {
 public:
  NotPositiveDefinite(const std::string& what, Index pivot) : NumericalError(what), pivot_(pivot) {}

  /// The first pivot that is not positive. The rows and columns before it are positive definite.
  [[nodiscard]] Index pivot() const noexcept { return pivot_; }

 private:
  Index pivot_;
};

}  // namespace tegula
