// Lets a `Context` span an MPI communicator: `tegula::Context ctx{MPI_COMM_WORLD};`
#pragma once

#include <mpi.h>

#include <tegula/tegula.hpp>

template <>
inline constexpr bool tegula::detail::is_communicator<MPI_Comm> = true;
