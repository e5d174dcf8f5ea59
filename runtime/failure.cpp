#include "runtime/failure.hpp"

#include <array>

#include <tegula/error.hpp>

#include "runtime/communicator.hpp"

namespace tegula::detail {

Failure Failure::current() {
  try {
    throw;
  } catch (const InvalidArgument& error) {
    return {Kind::argument, error.what()};
  } catch (const FileError& error) {
    return {Kind::file, error.what()};
  } catch (const ResourceError& error) {
    return {Kind::resource, error.what()};
  } catch (const NumericalError& error) {
    return {Kind::numerical, error.what()};
  } catch (const std::bad_alloc&) {
    return {Kind::resource, "out of memory"};
  } catch (const std::exception& error) {
    return {Kind::other, error.what()};
  } catch (...) {
    return {Kind::other, "an exception that is not a std::exception"};
  }
}

void Failure::raise() const {
  switch (kind) {
    case Kind::argument: throw InvalidArgument(message);
    case Kind::file: throw FileError(message);
    case Kind::resource: throw ResourceError(message);
    case Kind::numerical: throw NumericalError(message);
    case Kind::other: break;
  }
  throw Error(message);
}

void agree(const Communicator& ranks, const std::optional<Failure>& mine) {
  std::array<Index, 1> from_end{mine ? ranks.size() - ranks.rank() : 0};
  ranks.max(from_end);
  if (from_end[0] == 0) return;

  const int culprit = ranks.size() - static_cast<int>(from_end[0]);
  std::string packed = mine ? static_cast<char>(mine->kind) + mine->message : "";
  ranks.broadcast(packed, culprit);
  Failure failure{static_cast<Failure::Kind>(packed[0]), packed.substr(1)};
  // Only rank 0 opens files, so its number would add nothing.
  if (ranks.size() > 1 && failure.kind != Failure::Kind::file)
    failure.message += " (on rank " + std::to_string(culprit) + ")";
  failure.raise();
}

}  // namespace tegula::detail
