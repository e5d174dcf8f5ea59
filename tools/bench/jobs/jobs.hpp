// The jobs. A new one is a file in this folder, like cholesky.cpp, and an entry here.
#pragma once

#include <array>

#include "job.hpp"

namespace bench {

extern const Job qr_job;
extern const Job tsqr_job;
extern const Job pivoted_job;
extern const Job cholesky_job;
extern const Job ldl_job;
extern const Job lu_job;
extern const Job solve_job;
extern const Job mixed_job;
extern const Job eigh_values_job;
extern const Job eigh_job;
extern const Job eigh_generalized_job;
extern const Job svd_values_job;
extern const Job svd_job;
extern const Job pairs_job;
extern const Job flat_pairs_job;
extern const Job triplets_job;
extern const Job flat_triplets_job;
extern const Job batch_eigh_job;
extern const Job batch_svd_job;
extern const Job gemv_job;
extern const Job gemv_adjoint_job;

inline constexpr std::array jobs{&qr_job,
                                 &tsqr_job,
                                 &pivoted_job,
                                 &cholesky_job,
                                 &ldl_job,
                                 &lu_job,
                                 &solve_job,
                                 &mixed_job,
                                 &eigh_values_job,
                                 &eigh_job,
                                 &eigh_generalized_job,
                                 &svd_values_job,
                                 &svd_job,
                                 &pairs_job,
                                 &flat_pairs_job,
                                 &triplets_job,
                                 &flat_triplets_job,
                                 &batch_eigh_job,
                                 &batch_svd_job,
                                 &gemv_job,
                                 &gemv_adjoint_job};

}  // namespace bench
