# A folder of src/mpitwin is a static library `mpitwin_NAME`. What runs on the ranks is built once for
# each MPI, as `mpitwin_NAME_mpi` and `mpitwin_NAME_smpi`.

function(mpitwin_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow
    # Designated initialisers leave out the members whose defaults are wanted.
    -Wno-missing-field-initializers
    # GCC 12 reports overlapping copies inside std::string::operator+ (GCC bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${MPITWIN_WERROR}>:-Werror>)
endfunction()

# The sources of `folder` under `root` for `flavour`: `mpi`, `smpi`, `simulator`, or empty for those
# that run anywhere. Files for one MPI alone are named like `backend.smpi.cpp`.
function(mpitwin_sources out root folder flavour)
  set(wanted anywhere)
  if(flavour MATCHES "mpi$")
    set(wanted ranks)
  elseif(flavour)
    set(wanted ${flavour})
  endif()
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/${folder}/*.cpp)
  set(sources "")
  foreach(file IN LISTS files)
    mpitwin_side_of(side ${file})
    if(NOT side STREQUAL wanted OR file MATCHES "/main\\.cpp$"
       OR (file MATCHES "\\.(s?mpi)\\.cpp$" AND NOT CMAKE_MATCH_1 STREQUAL flavour))
      continue()
    endif()
    list(APPEND sources ${root}/${file})
    # Where a folder holds several subjects, each is a unit of its own.
    set(unit whole)
    if(file MATCHES "^((analysis|backends|studies)/[^/]+|results/import)/")
      string(REPLACE / _ unit ${CMAKE_MATCH_1})
    endif()
    set_source_files_properties(${root}/${file} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

function(mpitwin_library target folder flavour)
  mpitwin_sources(sources ${PROJECT_SOURCE_DIR}/src/mpitwin ${folder} "${flavour}")
  if(NOT sources)
    return()
  endif()
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  mpitwin_warnings(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(${target} PUBLIC fmt::fmt ${MPITWIN_RUNTIME_${flavour}}
                                  PRIVATE ${MPITWIN_NEEDS_${folder}})
  foreach(used IN LISTS MPITWIN_USES_${folder} folder)
    foreach(library mpitwin_${used} mpitwin_${used}_${flavour})
      if(TARGET ${library} AND NOT library STREQUAL target)
        target_link_libraries(${target} PUBLIC ${library})
      endif()
    endforeach()
  endforeach()
endfunction()

function(mpitwin_program target main library)
  add_executable(${target} ${main})
  mpitwin_warnings(${target})
  target_link_libraries(${target} PRIVATE ${library})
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
function(mpitwin_preload target)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  mpitwin_warnings(${target})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()
