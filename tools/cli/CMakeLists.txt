find_package(CLI11 REQUIRED)

add_executable(tegula-cli
  arguments.cpp
  batch_command.cpp
  batch_residuals.cpp
  eigh_command.cpp
  files.cpp
  function_command.cpp
  info_command.cpp
  interruption.cpp
  launch.cpp
  machine_file.cpp
  main.cpp
  pivoted_cholesky_command.cpp
  plan_command.cpp
  polar_command.cpp
  print_matrix.cpp
  progress.cpp
  qr_command.cpp
  solve_command.cpp
  summary.cpp
  svd_command.cpp)
set_target_properties(tegula-cli PROPERTIES OUTPUT_NAME tegula)
target_include_directories(tegula-cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tegula-cli PRIVATE Tegula::tegula CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
if(TEGULA_MPI)
  target_link_libraries(tegula-cli PRIVATE MPI::MPI_CXX)
endif()
