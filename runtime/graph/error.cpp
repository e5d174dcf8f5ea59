#include <tegula/error.hpp>

#include "runtime/graph/failure.hpp"

namespace tegula {
namespace {

thread_local int errors = 0;

}  // namespace

Error::Error(const std::string& what) : runtime_error(what) { ++errors; }
Error::Error(const Error& other) noexcept : runtime_error(other) { ++errors; }
Error::~Error() { --errors; }

int detail::live_errors() { return errors; }

}  // namespace tegula
