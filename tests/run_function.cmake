# tegula_run(NAME PROGRAM [RANKS n] [FILTER gtest-filter] [LABEL label] [ENVIRONMENT ...] [FLAGS ...] [PLAIN])
# PLAIN is for a program that is not a GoogleTest.
function(tegula_run name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg PLAIN "RANKS;FILTER;LABEL" "ENVIRONMENT;FLAGS")
  if(arg_RANKS AND NOT TEGULA_MPI)
    return()
  elseif(arg_RANKS)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS})
    set(mpi --mpi)
    list(APPEND arg_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
         OMPI_MCA_rmaps_base_oversubscribe=1 ASAN_OPTIONS=detect_leaks=0)  # MPI itself leaks.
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
