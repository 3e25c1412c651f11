add_library(test_support STATIC files.cpp)
mpitwin_warnings(test_support)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test_support PRIVATE MPITWIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC mpitwin_base GTest::gtest GTest::gmock rapidcheck)

foreach(flavour IN LISTS MPITWIN_FLAVOURS)
  add_library(rank_main_${flavour} OBJECT rank_main.cpp)
  mpitwin_warnings(rank_main_${flavour})
  target_link_libraries(rank_main_${flavour} PUBLIC mpitwin_comm_${flavour} test_support)

  mpitwin_rank_program(faulty_${flavour} ${flavour} planted_faults.cpp
                       ${PROJECT_SOURCE_DIR}/src/mpitwin/kernels/runner/main.cpp)
  target_link_libraries(faulty_${flavour} PRIVATE mpitwin_kernels_${flavour})
  target_link_options(faulty_${flavour} PRIVATE LINKER:-Bsymbolic-functions)
endforeach()

add_library(command_support STATIC commands.cpp)
mpitwin_warnings(command_support)
target_compile_definitions(command_support PRIVATE MPITWIN_PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin")
target_link_libraries(command_support PUBLIC test_support mpitwin_cli)
