// Operands of a call so short that framing it would take longer than its work.
#pragma once

#include <optional>

#include "tiles/storage.hpp"

namespace tegula::detail {

/// Whether the calling thread may do a call's work without a `Call`: it is alone, and nobody is watching.
inline bool is_unattended(const Team& team) {
  return team.ranks().size() == 1 && team.gpu_ids().empty() && team.trace() == nullptr && !team.progress().callback &&
         team.cancels == team.cancels_heeded && !Dispatcher::inside_task() && !Watch::inside_callback();
}

/// A region of this team's as it is stored, if that is one array that no stream writes.
template <class T>
std::optional<Block<T>> untiled(const Region& a, const Team& team) {
  if (!a.storage || a.storage->team.get() != &team || !a.storage->loan || a.rows == 0 || a.cols == 0)
    return std::nullopt;
  const Loan& loan = *a.storage->loan;
  if (loan.arrays.size() != 1 || loan.arrays.front().stream != nullptr) return std::nullopt;
  const Home home = loan.transposed ? loan.home(a.col, a.row) : loan.home(a.row, a.col);
  return Block<T>{static_cast<T*>(home.data), loan.transposed ? a.cols : a.rows, loan.transposed ? a.rows : a.cols,
                  home.ld};
}

}  // namespace tegula::detail
