# Compiles the files of a folder as one. They share their headers and most of their templates, so this halves the time of
# a first build. Unlike CMake's unity builds, it also takes CUDA files, and files with options of their own.

function(tegula_join_folders target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  set(units)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
    cmake_path(GET relative PARENT_PATH folder)
    string(REGEX REPLACE "^(runtime|tiles/io)/.*" "\\1" folder "${folder}")  # Their folders are small.
    cmake_path(GET relative EXTENSION extension)
    foreach(property LANGUAGE COMPILE_OPTIONS COMPILE_DEFINITIONS SKIP_UNITY_BUILD_INCLUSION)
      get_property(${property} SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY ${property})
    endforeach()
    if(SKIP_UNITY_BUILD_INCLUSION OR COMPILE_DEFINITIONS)
      list(APPEND units ${source})
      continue()
    endif()

    string(MAKE_C_IDENTIFIER "${folder}${COMPILE_OPTIONS}" name)
    set(unit ${PROJECT_BINARY_DIR}/joined/${target}/${name}${extension})
    if(NOT unit IN_LIST units)
      list(APPEND units ${unit})
      set_source_files_properties(${unit} TARGET_DIRECTORY ${target} PROPERTIES
        LANGUAGE "${LANGUAGE}" COMPILE_OPTIONS "${COMPILE_OPTIONS}")
    endif()
    string(APPEND text_of_${name}${extension} "#include \"${source}\"\n")
  endforeach()

  foreach(unit IN LISTS units)
    cmake_path(GET unit FILENAME name)
    if(DEFINED text_of_${name})
      file(CONFIGURE OUTPUT ${unit} CONTENT "${text_of_${name}}" @ONLY)
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES SOURCES "${units}")
  # GCC takes an included file for a header, where private types would be a mistake.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

foreach(target tegula tegula_core tegula_cuda_kernels tegula-cli tegula-bench tegula_tests tegula_sim tegula-cli-tests
               tegula_oracle tegula-interop-test tegula_python)
  if(TARGET ${target})
    tegula_join_folders(${target})
  endif()
endforeach()
