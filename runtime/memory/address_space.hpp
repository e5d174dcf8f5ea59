// Limits on a process's address space and data, as `ulimit -v` and `ulimit -d` set them.
//
// StarPU aborts where `malloc` fails, and OpenBLAS retries for ever. So tiles and workers are refused while there is
// still some room for those two.
#pragma once

#include <cstddef>

namespace tegula::detail::address_space {

/// What may still be mapped, apart from that reserve. `SIZE_MAX` where there is no limit.
std::size_t room();

/// What a thread that computes takes: its stack, an arena of `malloc`'s, and a buffer of the BLAS.
std::size_t per_thread();

}  // namespace tegula::detail::address_space
