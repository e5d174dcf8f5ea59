// The jobs. A new one is a file in this folder, like solve.cpp, and an entry here.
#pragma once

#include <array>

#include "job.hpp"

namespace bench {

extern const Job qr_job;
extern const Job tsqr_job;
extern const Job solve_job;

inline constexpr std::array jobs{&qr_job, &tsqr_job, &solve_job};

}  // namespace bench
