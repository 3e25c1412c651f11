# Each directory is one benchmark program; docs/performance.md has their figures.
find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks/bin)

file(GLOB benchmark_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(benchmark_list IN LISTS benchmark_lists)
  cmake_path(GET benchmark_list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
