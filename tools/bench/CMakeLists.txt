find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(TEGULA_SCALAPACK NAMES scalapack-openmpi scalapack DOC "A shared ScaLAPACK for the benchmark to time")
find_library(TEGULA_ELPA elpa DOC "A shared ELPA, of 2022.11 or later and on that ScaLAPACK, for the benchmark to time")

add_executable(tegula-bench
  array.cpp blas_kernels.cpp buffer.cpp elpa.cpp gemm.cpp input.cpp job.cpp library.cpp main.cpp measure.cpp
  memory_meter.cpp operand.cpp options.cpp output.cpp platform.cpp ranks.cpp resident.cpp scalapack.cpp timing.cpp
  warm_up.cpp
  jobs/batch.cpp jobs/batch_lapack.cpp jobs/batch_trial.cpp
  jobs/cholesky.cpp jobs/eigh.cpp jobs/eigh_lapack.cpp jobs/eigh_scalapack.cpp jobs/few.cpp jobs/few_arpack.cpp
  jobs/gemv.cpp jobs/ldl.cpp jobs/lu.cpp jobs/qr.cpp jobs/qr_lapack.cpp jobs/qr_scalapack.cpp
  jobs/solve.cpp jobs/solve_lapack.cpp jobs/solve_scalapack.cpp jobs/spectrum.cpp jobs/svd.cpp)
target_include_directories(tegula-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tegula-bench PRIVATE tegula CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# The peers' routines are looked up by name at run time, so the linker sees no use of their libraries.
target_link_options(tegula-bench PRIVATE LINKER:--no-as-needed)
target_link_libraries(tegula-bench PRIVATE BLAS::BLAS LAPACK::LAPACK)

if(TEGULA_MPI)
  target_link_libraries(tegula-bench PRIVATE MPI::MPI_CXX)
  add_dependencies(tegula-bench tegula_scalapack)
  if(TEGULA_SCALAPACK)
    target_link_libraries(tegula-bench PRIVATE ${TEGULA_SCALAPACK} $<$<BOOL:${TEGULA_ELPA}>:${TEGULA_ELPA}>)
    add_executable(tegula-bench-drop-in drop_in.cpp array.cpp blas_kernels.cpp buffer.cpp library.cpp ranks.cpp)
    target_link_options(tegula-bench-drop-in PRIVATE LINKER:--no-as-needed)
    target_link_libraries(tegula-bench-drop-in PRIVATE
      tegula CLI11::CLI11 fmt::fmt MPI::MPI_CXX ${TEGULA_SCALAPACK} BLAS::BLAS ${CMAKE_DL_LIBS})
    add_dependencies(tegula-bench-drop-in tegula_scalapack)
  endif()
endif()

if(TEGULA_CUDA)
  target_sources(tegula-bench PRIVATE device.cpp)
  target_compile_definitions(tegula-bench PRIVATE TEGULA_BENCH_CUDA)
  target_link_libraries(tegula-bench PRIVATE CUDA::cudart CUDA::cublas)
  if(TARGET CUDA::cusolver)
    target_sources(tegula-bench PRIVATE
      cusolver.cpp jobs/cholesky_cusolver.cpp jobs/eigh_cusolver.cpp jobs/lu_cusolver.cpp jobs/qr_cusolver.cpp
      jobs/batch_cusolver.cpp jobs/svd_cusolver.cpp)
    target_compile_definitions(tegula-bench PRIVATE TEGULA_BENCH_CUSOLVER)
    target_link_libraries(tegula-bench PRIVATE CUDA::cusolver)
  endif()
endif()
