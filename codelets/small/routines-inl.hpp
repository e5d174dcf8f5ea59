// All of the routines. See `job.hpp`.

// Each uses those before it.
#include "codelets/small/numbers-inl.hpp"
//
#include "codelets/small/frame-inl.hpp"
//
#include "codelets/small/cholesky-inl.hpp"
#include "codelets/small/determinant-inl.hpp"
#include "codelets/small/householder-inl.hpp"
#include "codelets/small/jacobi-inl.hpp"
#include "codelets/small/qr-inl.hpp"
#include "codelets/small/spectra-inl.hpp"
//
#include "codelets/small/long_sum-inl.hpp"
//
#include "codelets/small/augmented-inl.hpp"
#include "codelets/small/systems-inl.hpp"

template <SmallJob::Routine Which, class G>
TEGULA_DEVICE void run_routine(Frame<G> frame) {
  using Routine = SmallJob::Routine;
  if constexpr (Which == Routine::eigh) eigh(frame);
  if constexpr (Which == Routine::svd) svd(frame);
  if constexpr (Which == Routine::qr) qr(frame);
  if constexpr (Which == Routine::solve) solve(frame);
  if constexpr (Which == Routine::cholesky) cholesky(frame);
  if constexpr (Which == Routine::determinant) determinant(frame);
}

/// Calls a lambda that is a template over the routine.
template <class Action>
void with_routine(SmallJob::Routine routine, const Action& action) {
  using enum SmallJob::Routine;
  switch (routine) {
    case eigh: return action.template operator()<eigh>();
    case svd: return action.template operator()<svd>();
    case qr: return action.template operator()<qr>();
    case solve: return action.template operator()<solve>();
    case cholesky: return action.template operator()<cholesky>();
    case determinant: return action.template operator()<determinant>();
  }
}
