# Packs this build, and runs the archive from another folder.

find_program(TEGULA_PATCHELF patchelf)
if(NOT TEGULA_PATCHELF)
  message(STATUS "The bundle is not tested, because patchelf was not found")
  return()
endif()

add_test(NAME bundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(bundle PROPERTIES LABELS bundle TIMEOUT 300
  ENVIRONMENT "PATCHELF=${TEGULA_PATCHELF};CUDA_HOME=${CUDAToolkit_BIN_DIR}/..")
