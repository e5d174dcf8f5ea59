// All of Tegula. For a context over MPI ranks, include <tegula/mpi.hpp> instead.
#pragma once

#include <tegula/batch.hpp>
#include <tegula/batched.hpp>
#include <tegula/blas.hpp>
#include <tegula/cholesky.hpp>
#include <tegula/context.hpp>
#include <tegula/copy.hpp>
#include <tegula/distribution.hpp>
#include <tegula/eigh.hpp>
#include <tegula/error.hpp>
#include <tegula/gemv.hpp>
#include <tegula/generate.hpp>
#include <tegula/half.hpp>
#include <tegula/io.hpp>
#include <tegula/jacobi.hpp>
#include <tegula/lu.hpp>
#include <tegula/matrix.hpp>
#include <tegula/plan.hpp>
#include <tegula/qr.hpp>
#include <tegula/report.hpp>
#include <tegula/solve.hpp>
#include <tegula/status.hpp>
#include <tegula/svd.hpp>
#include <tegula/types.hpp>
#include <tegula/updatable_qr.hpp>
#include <tegula/view.hpp>
