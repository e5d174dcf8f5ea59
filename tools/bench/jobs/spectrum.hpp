// The checks that eigenvalues and singular values share. All of them are collective.
#pragma once

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// What is computed.
enum class Wanted { values, vectors };

/// LAPACK's JOBZ for an eigenproblem.
inline const char* jobz(Wanted wanted) { return wanted == Wanted::vectors ? "V" : "N"; }

/// `Job::search_order` for jobs that take many seconds. A whole search then costs less than one run at order 4000.
inline constexpr Index spectrum_search_order = 1200;

/// A vector for each value, in the leading columns of an array or of its adjoint.
struct Basis {
  HostArray* array = nullptr;
  bool adjoint = false;
};

/// The error of all the values of A, by its Frobenius norm and, if it is Hermitian, by its trace.
double values_error(const Problem& problem, const Vector& values);

/// The error of A R = B L diag(values) and of L^H B L = R^H B R = I, by products with random vectors. B is the identity
/// unless the job is generalized.
double vectors_error(const Problem& problem, const Vector& values, Basis left, Basis right);

}  // namespace bench
