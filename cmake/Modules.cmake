# A module is a directory of src/mpitwin and a static library `mpitwin_NAME`. A rank-side module is
# built once for each back end, as `mpitwin_NAME_mpi` and `mpitwin_NAME_smpi`.

function(mpitwin_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow
    # Designated initialisers leave out the members whose defaults are wanted.
    -Wno-missing-field-initializers
    # GCC 12 reports overlapping copies inside std::string::operator+ (GCC bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${MPITWIN_WERROR}>:-Werror>)
endfunction()

# The sources under `directory`, less `main.cpp` and those for another back end, which
# are named like `backend.smpi.cpp`.
function(mpitwin_sources out flavour directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(flavour STREQUAL "mpi")
    list(FILTER sources EXCLUDE REGEX "\\.smpi\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "\\.mpi\\.cpp$")
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

function(mpitwin_library target flavour)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
  mpitwin_sources(sources "${flavour}" ${CMAKE_CURRENT_SOURCE_DIR})
  add_library(${target} STATIC ${sources})
  mpitwin_warnings(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(${target} PUBLIC fmt::fmt ${MPITWIN_RUNTIME_${flavour}}
                                  PRIVATE ${ARG_LIBRARIES})
  foreach(module IN LISTS ARG_USES)
    if(module IN_LIST MPITWIN_RANK_MODULES)
      string(APPEND module _${flavour})
    endif()
    target_link_libraries(${target} PUBLIC mpitwin_${module})
  endforeach()
endfunction()

# mpitwin_module(NAME [USES module...] [LIBRARIES target...])
function(mpitwin_module name)
  if(name IN_LIST MPITWIN_RANK_MODULES)
    foreach(flavour IN LISTS MPITWIN_FLAVOURS)
      mpitwin_library(mpitwin_${name}_${flavour} ${flavour} ${ARGN})
    endforeach()
  else()
    mpitwin_library(mpitwin_${name} "" ${ARGN})
  endif()
endfunction()

# An MPI program for one back end: an executable for real MPI, a loadable module for SMPI.
function(mpitwin_rank_program target flavour)
  if(flavour STREQUAL "smpi")
    mpitwin_add_smpi_program(${target} ${ARGN})
  else()
    add_executable(${target} ${ARGN})
  endif()
  mpitwin_warnings(${target})
  target_link_libraries(${target} PRIVATE ${MPITWIN_RUNTIME_${flavour}})
endfunction()

# A library that mpitwin preloads into MPI programs. It links nothing of ours or of any MPI.
function(mpitwin_preload target source)
  add_library(${target} MODULE ${source})
  set_target_properties(${target} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  mpitwin_warnings(${target})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

# The layers. The rank side and the front end use the pure modules, never each other;
# tests/layering checks the includes against these lists.
set(MPITWIN_PURE_MODULES base stats topology plan model scenario results diagnose)
set(MPITWIN_RANK_MODULES comm patterns measure kernels runner)
set(MPITWIN_SIMULATOR_MODULES simulator)
set(MPITWIN_FRONT_MODULES
    process platform importers emulation launch exec calibrate compare sweep report cli)

# What an application links: `patterns` and all that it uses.
set(MPITWIN_LIBRARY_MODULES base stats topology plan model results comm patterns)
