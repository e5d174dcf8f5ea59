# tools/fuzz builds and runs the harness. Here it is only compiled, which keeps it current and shows it to the lint.

add_library(tegula_fuzz OBJECT readers.cpp)
target_include_directories(tegula_fuzz PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
