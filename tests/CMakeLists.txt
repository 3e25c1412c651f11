# tests/FOLDER mirrors src/mpitwin/FOLDER, and becomes one GoogleTest program; what runs on the ranks
# is tested under mpirun and smpirun. tests/commands drives the built programs.
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
if(MPITWIN_SANITIZE)
  add_subdirectory(fuzz)
endif()
add_compile_options(-O0) # test bodies are long to optimise and quick to run
add_subdirectory(support)
add_subdirectory(layering)
add_subdirectory(scripts)
add_custom_target(rank_tests)

function(mpitwin_unit_tests name)
  mpitwin_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} ${name} "")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD_MODE GROUP)
  mpitwin_warnings(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

foreach(folder IN LISTS MPITWIN_FOLDERS)
  mpitwin_unit_tests(${folder} mpitwin_${folder})
endforeach()

if(TARGET mpitwin)
  mpitwin_unit_tests(commands command_support)
endif()

set(open_mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1)

function(mpitwin_launch_test name target flavour ranks)
  if(flavour STREQUAL "mpi")
    set(launcher ${MPIEXEC_EXECUTABLE} -n ${ranks})
  else()
    set(launcher ${SMPI_RUN} -np ${ranks} -platform ${PROJECT_SOURCE_DIR}/tests/support/hosts.xml)
  endif()
  add_dependencies(rank_tests ${target})
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${target}>)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 PROCESSORS 2
    ENVIRONMENT "${open_mpi_environment}"
    FAIL_REGULAR_EXPRESSION "[Dd]eadlock detected;MPI_Abort") # SMPI exits 0 on both
endfunction()

function(mpitwin_rank_tests folder flavour)
  mpitwin_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} ${folder} ${flavour})
  if(NOT sources)
    return()
  endif()
  set(target ${folder}_tests_${flavour})
  mpitwin_rank_program(${target} ${flavour} ${sources})
  target_link_libraries(${target} PRIVATE mpitwin_${folder}_${flavour} rank_main_${flavour})
  foreach(ranks 1 2 4 7)
    mpitwin_launch_test(${folder}.${flavour}.${ranks} ${target} ${flavour} ${ranks})
    set_tests_properties(${folder}.${flavour}.${ranks} PROPERTIES
                         PASS_REGULAR_EXPRESSION "all ranks passed")
  endforeach()
endfunction()

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
foreach(flavour IN LISTS MPITWIN_FLAVOURS)
  foreach(folder IN LISTS MPITWIN_RANK_FOLDERS)
    mpitwin_rank_tests(${folder} ${flavour})
  endforeach()
  foreach(example IN LISTS examples)
    cmake_path(GET example STEM name)
    mpitwin_rank_program(example_${name}_${flavour} ${flavour} ${example})
    target_link_libraries(example_${name}_${flavour} PRIVATE mpitwin_patterns_${flavour})
    mpitwin_launch_test(example_${name}.${flavour} example_${name}_${flavour} ${flavour} 4)
  endforeach()
endforeach()

if("mpi" IN_LIST MPITWIN_FLAVOURS)
  add_subdirectory(spawning)
endif()
