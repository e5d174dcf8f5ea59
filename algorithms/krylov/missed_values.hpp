// Whether a matrix has more eigenvalues above a bound than its Krylov space shows.
//
// Small residuals prove that the Ritz values are eigenvalues, but not that they are the largest. By Haynsworth's
// inertia formula, A has no more values above mu than T has, if mu exceeds all those of the Schur complement
//
//   M = A + W E (mu - T)^-1 E^H W^H,   on the orthogonal complement of Q.
//
// A Cholesky factorization of mu - M would show that in n^3 / 3 flops. A few products do: the Lanczos recurrence from a
// random block V makes p(M) V of length one, for polynomials p that rise steeply beyond their roots. So any eigenvector
// u whose value is above mu has |u^H V| <= 1 / p(mu). V is independent of u, so the chance of that is known, and it
// falls with each step. Q has taken all the values near mu out of M, so those steps are few.
#pragma once

#include "algorithms/krylov/process.hpp"

namespace tegula::detail {

enum class Missed { none, some, unknown };

/// Collective. `all` are the process's present pairs. V has `probes` columns. Each product first asks `may_multiply`.
template <Scalar T>
Missed values_missed(const KrylovProcess<T>& process, const RitzPairs<T>& all, double bound, Index probes,
                     std::uint64_t seed, const std::function<bool()>& may_multiply);

}  // namespace tegula::detail
