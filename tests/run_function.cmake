# tegula_run(NAME PROGRAM [RANKS n] [FILTER gtest-filter] [LABEL label] [ENVIRONMENT ...] [FLAGS ...] [PLAIN] [STARPU])
# PLAIN is for a program that is not a GoogleTest. STARPU has StarPU-MPI carry the tiles, in place of the direct transport.
function(tegula_run name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "PLAIN;STARPU" "RANKS;FILTER;LABEL" "ENVIRONMENT;FLAGS")
  if((arg_RANKS AND NOT TEGULA_MPI) OR (arg_STARPU AND NOT TEGULA_STARPU_MPI))
    return()
  elseif(arg_RANKS)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS})
    set(mpi --mpi)
    list(APPEND arg_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
         OMPI_MCA_rmaps_base_oversubscribe=1 ASAN_OPTIONS=detect_leaks=0)  # MPI itself leaks.
    if(arg_STARPU)  # The variables raise the thread level of a plain MPI_Init.
      list(APPEND arg_ENVIRONMENT TEGULA_TRANSPORT=starpu OMPI_MPI_THREAD_LEVEL=3
           MPIR_CVAR_DEFAULT_THREAD_LEVEL=MPI_THREAD_MULTIPLE OMPI_MCA_mpi_yield_when_idle=1)
    else()
      list(APPEND arg_ENVIRONMENT TEGULA_TRANSPORT=direct)
    endif()
  endif()
  if(NOT arg_PLAIN)
    list(APPEND arg_FLAGS --gtest_brief=1 ${mpi})
  endif()
  if(arg_FILTER)
    list(APPEND arg_FLAGS --gtest_filter=${arg_FILTER})
  endif()
  add_test(NAME ${name} COMMAND ${launcher} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}> ${arg_FLAGS})
  set_tests_properties(${name} PROPERTIES
    LABELS "${arg_LABEL}" ENVIRONMENT "OPENBLAS_NUM_THREADS=1;${arg_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()
