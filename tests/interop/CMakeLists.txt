# The interfaces, the examples and the installed package. They link the shared libraries, as a user's program does.

find_library(TEGULA_SCALAPACK NAMES scalapack-openmpi scalapack)

if(TEGULA_MPI)
  add_executable(tegula-interop-test c_test.cpp main.cpp)
  target_link_libraries(tegula-interop-test PRIVATE tegula_oracle tegula)
  if(TEGULA_SCALAPACK)
    target_sources(tegula-interop-test PRIVATE scalapack_test.cpp)
    target_link_options(tegula-interop-test PRIVATE LINKER:--no-as-needed)  # Its routines are looked up by name.
    target_link_libraries(tegula-interop-test PRIVATE tegula_scalapack ${TEGULA_SCALAPACK} ${CMAKE_DL_LIBS})
  endif()
  tegula_run(interop tegula-interop-test RANKS 4)
endif()
if(TEGULA_SANITIZE)
  return()
endif()

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME multiprocessing COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/multiprocessing_test.py
                                        $<TARGET_FILE:tegula>)
endif()

if(TEGULA_FORTRAN)
  add_executable(tegula-fortran-test fortran_test.f90)
  target_link_libraries(tegula-fortran-test PRIVATE tegula_fortran)
  add_test(NAME fortran COMMAND tegula-fortran-test)
endif()

if(TEGULA_MPI)
  add_subdirectory(hosts)
  add_test(NAME scalapack-testers
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/testers.sh $<TARGET_FILE:tegula_scalapack> xdqr xzlu xdllt xsls xdsep xcgsep xssvd)
  set_tests_properties(scalapack-testers PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)

# example_prints(NAME PATTERN [RANKS n])
function(example_prints name pattern)
  if(TARGET example-${name})
    tegula_run(example.${name} example-${name} PLAIN ${ARGN})
    set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  endif()
endfunction()
example_prints(batch "^point 42: not_finite\nhalf way: 0.5 1.5 2.5\n")
example_prints(pca "2 components explain 100% of")
example_prints(solve "x = 1 2 3\n.*singular")
example_prints(fit "rank 3, coefficients 1.5 12 -4.9")
example_prints(self-consistent "settled in [0-9]+ steps, with 48 electrons" RANKS 4)
example_prints(vibrations "overtones:  1.00  2.00  3.00" RANKS 2)
if(TEGULA_CUDA)
  add_executable(example-simulated-qr ${PROJECT_SOURCE_DIR}/examples/multi_gpu_qr.cpp)
  target_link_libraries(example-simulated-qr PRIVATE tegula_core tegula_sim)
  example_prints(simulated-qr "tsqr on 2 GPUs: .R. = .A." FLAGS 300 LABEL gpu-sim)
endif()

if(TEGULA_INSTALL AND TEGULA_BUILD_TOOLS)
  add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_BINARY_DIR})
  add_test(NAME fetch-content COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch_content.sh ${STARPU_PREFIX})
  set_tests_properties(package fetch-content PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)
endif()
