target_sources(tegula PRIVATE c/arrays.cpp c/call.cpp c/context.cpp c/decompositions.cpp c/factorization.cpp
  c/multiply.cpp c/options.cpp c/plan.cpp c/results.cpp c/solve.cpp)
target_include_directories(tegula PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tegula PRIVATE $<$<CONFIG:Release>:-O1>)

if(TEGULA_MPI)
  add_subdirectory(scalapack)
endif()

if(SKBUILD OR TEGULA_PYTHON)
  add_subdirectory(python)
endif()

if(TEGULA_FORTRAN)
  add_library(tegula_fortran SHARED fortran/tegula.f90)
  tegula_library(tegula_fortran fortran "*")
  set_target_properties(tegula_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  target_include_directories(tegula_fortran INTERFACE
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tegula/fortran>)
  target_link_libraries(tegula_fortran PRIVATE tegula)
endif()
