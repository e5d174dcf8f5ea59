// Lets a context of the C interface span an MPI communicator.
#pragma once

#include <mpi.h>

#include <tegula/tegula.h>

/// Collective. The communicator is duplicated.
static inline tegula_status tegula_create_on_comm(tegula_context** context, MPI_Comm comm, int cpus, int gpus) {
  return tegula_create_on_fortran_comm(context, (int)MPI_Comm_c2f(comm), cpus, gpus);
}
