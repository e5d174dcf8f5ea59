# End-to-end tests. They run the program, and link nothing of Tegula.

find_package(GTest REQUIRED)

add_executable(tegula-cli-tests
  batch_test.cpp
  command_line.cpp
  eigh_test.cpp
  failures_test.cpp
  host_test.cpp
  output_test.cpp
  qr_test.cpp
  solve_test.cpp
  solvers_test.cpp
  svd_test.cpp
  watching_test.cpp)
add_dependencies(tegula-cli-tests tegula-cli)
target_include_directories(tegula-cli-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tegula-cli-tests PRIVATE GTest::gmock_main fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(tegula-cli-tests PRIVATE
  TEGULA_PROGRAM="$<TARGET_FILE:tegula-cli>"
  $<$<BOOL:${TEGULA_STARPU_MPI}>:TEGULA_STARPU_MPI>
  TEGULA_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples/data"
  TEGULA_DATA_DIR="${TEGULA_DATA_DIR}")
add_test(NAME cli COMMAND tegula-cli-tests --gtest_filter=-OnRanks.*)

if(TEGULA_MPI)
  target_sources(tegula-cli-tests PRIVATE ranks_test.cpp)
  target_compile_definitions(tegula-cli-tests PRIVATE TEGULA_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_test(NAME cli.ranks COMMAND tegula-cli-tests --gtest_filter=OnRanks.*)
  set_tests_properties(cli.ranks PROPERTIES PROCESSORS 4)
endif()

find_program(TEGULA_JQ jq)
if(TEGULA_JQ)
  add_test(NAME survey COMMAND ${TEGULA_JQ} --null-input --exit-status -L ${PROJECT_SOURCE_DIR}/tools/surveying
                               -f ${CMAKE_CURRENT_SOURCE_DIR}/survey_test.jq)
endif()
