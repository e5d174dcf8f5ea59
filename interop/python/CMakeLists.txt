# The Python package. pip builds it through pyproject.toml. With TEGULA_PYTHON, it is put together in python/ of the build folder.

if(TEGULA_PYTHON)
  set(Python_EXECUTABLE ${TEGULA_PYTHON})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)  # For nanobind's own sources.
nanobind_add_module(tegula_python NB_SUPPRESS_WARNINGS
  binding/context.cpp binding/errors.cpp binding/exit.cpp binding/factorizations.cpp binding/module.cpp
  binding/options.cpp binding/routines.cpp binding/views.cpp)
target_include_directories(tegula_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tegula_python PRIVATE tegula)
set(package ${PROJECT_BINARY_DIR}/python/tegula)
set_target_properties(tegula_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} COMPILE_WARNING_AS_ERROR ${TEGULA_WERROR})

if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tegula CONFIGURE_DEPENDS tegula/*.py*  tegula/py.typed)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tegula/${module} ${package}/${module} SYMBOLIC)
  endforeach()
  return()
endif()

# The library goes along, as one file, since a wheel has no links. MPI and the rest stay where the build found them.
get_target_property(soname tegula SOVERSION)
set_target_properties(tegula PROPERTIES VERSION ${soname})
set_target_properties(tegula tegula_python PROPERTIES
  INSTALL_RPATH "$ORIGIN;${CUDAToolkit_LIBRARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tegula tegula_python LIBRARY DESTINATION tegula COMPONENT python NAMELINK_SKIP)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/StarPU.txt ${TEGULA_NOTICES} DESTINATION tegula/notices COMPONENT python)
