// What the contenders for a QR factorization share.
#pragma once

#include <functional>
#include <vector>

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// op(Q) y, for the m x m Q. Every rank has the whole of each vector.
using TimesQ = std::function<Vector(tg::Op op, const Vector& y)>;

/// The error of A P = Q R, with R in the upper triangle of `r`. It compares Q R P^T x with A x, and Q^H Q y with y.
/// An empty permutation is the identity. Collective.
double qr_error(const Problem& problem, HostArray& r, const TimesQ& times_q,
                const std::vector<Index>& permutation = {});

/// The Q of reflectors in the form that `geqrf` leaves in an array without padding. It refers to all its arguments.
TimesQ reflectors(const Library& lapack, HostArray& packed, const Buffer& tau);

void add_lapack_qr(std::vector<Contender>& all, const Problem& problem);
void add_lapack_pivoted_qr(std::vector<Contender>& all, const Problem& problem);
Contender scalapack_qr(const Problem& problem);
Contender scalapack_pivoted_qr(const Problem& problem);
Contender cusolver_qr(const Problem& problem);

}  // namespace bench
