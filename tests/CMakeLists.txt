# One set of tests, run on several machines: alone, on ranks, on simulated GPUs, and on real ones where there are any.

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(GMPXX REQUIRED IMPORTED_TARGET gmpxx)
find_package(OpenMP REQUIRED COMPONENTS CXX)
set(TEGULA_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public matrices; their tests are skipped without it")
set(TEGULA_TEST_FILES "" CACHE STRING "A regular expression for the only files of tests that tegula-test is built from")

include(run_function.cmake)

if(TEGULA_CUDA)
  add_subdirectory(sim)
endif()

# Optimising the tests would take far longer than it saves.
string(REPLACE "-O3" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(tegula_oracle STATIC support/batches.cpp support/dense.cpp support/exact.cpp support/spectra.cpp)
target_compile_options(tegula_oracle PRIVATE -O1)
target_include_directories(tegula_oracle PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tegula_oracle PUBLIC GTest::gmock BLAS::BLAS LAPACK::LAPACK PRIVATE PkgConfig::GMPXX)

file(GLOB sources CONFIGURE_DEPENDS
  support/main.cpp algorithms/*.cpp codelets/cpu/*.cpp tiles/*.cpp tiles/io/*.cpp)
add_library(tegula_tests OBJECT ${sources} runtime/control_group_test.cpp runtime/cores_test.cpp
  runtime/endurance_test.cpp runtime/failure_test.cpp runtime/graph_test.cpp runtime/guest_test.cpp
  runtime/send_queue_test.cpp runtime/watch_test.cpp)
target_link_libraries(tegula_tests PUBLIC tegula_core tegula_oracle rapidcheck OpenMP::OpenMP_CXX)
target_compile_definitions(tegula_tests PRIVATE TEGULA_DATA_DIR="${TEGULA_DATA_DIR}"
  TEGULA_SAVED_DIR="${CMAKE_CURRENT_SOURCE_DIR}/saved")

add_executable(tegula-test)
target_link_libraries(tegula-test PRIVATE tegula_tests tegula_core)

add_library(tegula-process-plugin MODULE runtime/plugin.cpp)
target_link_libraries(tegula-process-plugin PRIVATE tegula)
add_executable(tegula-process-test runtime/process_test.cpp)
add_dependencies(tegula-process-test tegula-process-plugin)
target_compile_definitions(tegula-process-test PRIVATE TEGULA_PLUGIN="$<TARGET_FILE:tegula-process-plugin>")
target_include_directories(tegula-process-test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tegula-process-test PRIVATE tegula GTest::gtest_main OpenMP::OpenMP_CXX
  Tegula::starpu ${STARPU_LIBRARY} $<$<BOOL:${STARPU_HAS_CUDA}>:${TEGULA_CUDART}>)

if(TEGULA_MPI)
  target_sources(tegula_tests PRIVATE runtime/mpi_test.cpp)
  add_executable(tegula-lone-failure runtime/lone_failure.cpp)
  target_link_libraries(tegula-lone-failure PRIVATE tegula)
  add_executable(tegula-restart-test runtime/restart_test.cpp)
  target_link_libraries(tegula-restart-test PRIVATE tegula GTest::gtest)
endif()

if(TEGULA_CUDA)
  file(GLOB kernel_tests CONFIGURE_DEPENDS codelets/cuda/*.cpp)
  target_sources(tegula_tests PRIVATE ${kernel_tests} gpu/device_view_test.cpp gpu/scheduling_test.cpp
    gpu/whole_columns_test.cpp)
  target_link_libraries(tegula-test PRIVATE tegula_cuda_kernels)
  set_property(TARGET tegula-test APPEND PROPERTY BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
  add_executable(tegula-test-sim gpu/launches_test.cpp gpu/traffic_test.cpp)
  target_link_libraries(tegula-test-sim PRIVATE tegula_tests tegula_core tegula_sim)
  if(TEGULA_STARPU_MPI)
    target_sources(tegula-test-sim PRIVATE gpu/cuda_aware_test.cpp)
  endif()
  add_executable(tegula-gpu-counts gpu/counts.cpp gpu/counts_test.cpp)
  target_link_libraries(tegula-gpu-counts PRIVATE tegula_core tegula_sim GTest::gmock_main)

  # For gpu/registers.sh. Not every toolkit has cuobjdump, which would not tell spills from the rest of a stack either.
  target_compile_options(tegula_cuda_kernels PRIVATE --resource-usage)
  set_property(TARGET tegula_cuda_kernels PROPERTY CUDA_COMPILER_LAUNCHER
    ${CMAKE_CURRENT_SOURCE_DIR}/gpu/keep_ptxas_report.sh ${CMAKE_CUDA_COMPILER_LAUNCHER})
endif()

if(TEGULA_TEST_FILES)
  get_target_property(sources tegula_tests SOURCES)
  list(FILTER sources INCLUDE REGEX "support/main|${TEGULA_TEST_FILES}")
  set_target_properties(tegula_tests PROPERTIES SOURCES "${sources}")
endif()

if(TEGULA_BUILD_TOOLS)
  add_subdirectory(tools)
  if(TEGULA_CUDA)
    add_subdirectory(bundle)
  endif()
endif()

add_subdirectory(fuzz)
add_subdirectory(interop)
include(runs.cmake)

if(TEGULA_PYTHON)
  add_subdirectory(python)
endif()
