# The runs that ctest makes of the test programs.

# tegula_run(NAME PROGRAM [RANKS n] [FILTER gtest-filter] [LABEL label] [ENVIRONMENT ...] [FLAGS ...])
function(tegula_run name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "RANKS;FILTER;LABEL" "ENVIRONMENT;FLAGS")
  if(arg_RANKS AND NOT TEGULA_MPI)
    return()
  elseif(arg_RANKS)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS})
    list(APPEND arg_FLAGS --mpi)
    list(APPEND arg_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
         OMPI_MCA_rmaps_base_oversubscribe=1 ASAN_OPTIONS=detect_leaks=0)  # MPI itself leaks.
  endif()
  if(arg_FILTER)
    list(APPEND arg_FLAGS --gtest_filter=${arg_FILTER})
  endif()
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${program}> --gtest_brief=1 ${arg_FLAGS})
  set_tests_properties(${name} PROPERTIES
    LABELS "${arg_LABEL}" ENVIRONMENT "OPENBLAS_NUM_THREADS=1;${arg_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

if(TEGULA_SANITIZE)
  tegula_run(alone tegula-test FILTER "-RealData.Surveying*:RealData.AMagneto*:Io.Streams*:QrLimits.Long*")
  tegula_run(ranks.2 tegula-test RANKS 2 FILTER "*Test/c64.*:Property/f64.*:Graph.*:Failure.*:OnRanks.*:View.*")
  return()
endif()

# The suites that use the context. The others need to run only once.
set(collective "Qr*:Cholesky*:Lu*:Solve*:Eigh*:Svd*:Blas*:Copy*:Generate.*:Io*:View*:Distribution.*:Property/*:RealData.*")
string(APPEND collective ":Batch*:Jacobi*:Gemv*:Graph.*:Failure.*:Guest.*:OnRanks.*:OnGpus.*:GpuView/*:SimulatedTraffic.*")

tegula_run(alone tegula-test FILTER "-Cuda*" FLAGS --cpus=4)
foreach(ranks 2 4 6)
  tegula_run(ranks.${ranks} tegula-test RANKS ${ranks} FILTER ${collective})
endforeach()
tegula_run(restart tegula-restart-test RANKS 4)

if(TEGULA_CUDA)
  foreach(label gpu-sim gpu)
    set(program tegula-test)
    set(on_ranks ${collective})
    if(label STREQUAL gpu-sim)
      set(program tegula-test-sim)
      string(APPEND on_ranks "-*/f32.*:*/c128.*")  # Four simulated streams on few cores are slow.
    endif()
    tegula_run(${label}.kernels ${program} LABEL ${label} FILTER "Cuda*" FLAGS --gpus=1)
    tegula_run(${label}.one ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=1 --cpus=0 ENVIRONMENT TEGULA_SIM_GPUS=1)
    tegula_run(${label}.two ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=2 --cpus=0)
    tegula_run(${label}.with-cores ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=2 --cpus=1 --alternate)
    tegula_run(${label}.ranks ${program} LABEL ${label} RANKS 2 FILTER ${on_ranks} FLAGS --gpus=1 --cpus=0)
  endforeach()
endif()
