set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set(MPITWIN_NEEDS_base Boost::headers $<BUILD_INTERFACE:Eigen3::Eigen>)
set(yaml yaml-cpp::yaml-cpp)
if(NOT TARGET ${yaml})
  set(yaml yaml-cpp) # its name before 0.8
endif()
set(MPITWIN_NEEDS_topology Boost::graph pugixml::pugixml ${yaml})
set(MPITWIN_NEEDS_results ${json})
set(MPITWIN_NEEDS_scenario tomlplusplus::tomlplusplus)
set(MPITWIN_NEEDS_analysis ${json} Boost::serialization)
set(MPITWIN_NEEDS_kernels Threads::Threads)
set(MPITWIN_NEEDS_backends ${json} Threads::Threads)
set(MPITWIN_NEEDS_report Boost::headers PNG::PNG)
set(MPITWIN_NEEDS_cli CLI11::CLI11)

set(folders ${MPITWIN_LIBRARY_FOLDERS})
if(MPITWIN_BUILD_PROGRAMS)
  set(folders ${MPITWIN_FOLDERS})
endif()
foreach(folder IN LISTS folders)
  mpitwin_library(mpitwin_${folder} ${folder} "")
  foreach(flavour IN LISTS MPITWIN_FLAVOURS)
    mpitwin_library(mpitwin_${folder}_${flavour} ${folder} ${flavour})
  endforeach()
endforeach()
target_compile_definitions(mpitwin_base PRIVATE MPITWIN_VERSION="${PROJECT_VERSION}")

# mpitwin::mpi and mpitwin::smpi, as find_package and FetchContent both offer them.
foreach(flavour IN LISTS MPITWIN_FLAVOURS)
  add_library(mpitwin_${flavour} INTERFACE)
  add_library(mpitwin::${flavour} ALIAS mpitwin_${flavour})
  set_target_properties(mpitwin_${flavour} PROPERTIES EXPORT_NAME ${flavour})
  target_link_libraries(mpitwin_${flavour} INTERFACE mpitwin_patterns_${flavour})
endforeach()

if(NOT MPITWIN_BUILD_PROGRAMS)
  return()
endif()

target_compile_definitions(mpitwin_backends PRIVATE MPITWIN_MPIEXEC="${MPIEXEC_EXECUTABLE}")
target_include_directories(mpitwin_report SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
# CLI11 takes long to optimise. Not -O0: the linker takes this file's copies of std::string and
# std::vector for the whole program.
set_source_files_properties(mpitwin/cli/command.cpp PROPERTIES COMPILE_OPTIONS -O1)

mpitwin_program(mpitwin mpitwin/cli/main.cpp mpitwin_cli)
mpitwin_program(mpitwin-emu mpitwin/backends/emu/main.cpp mpitwin_backends)
mpitwin_preload(mpitwin-mpich mpitwin/backends/emu/mpich.c)
mpitwin_preload(mpitwin-stopwatch mpitwin/studies/exec/stopwatch.c)
add_dependencies(mpitwin mpitwin-emu mpitwin-mpich mpitwin-stopwatch)

foreach(flavour IN LISTS MPITWIN_FLAVOURS)
  mpitwin_rank_program(mpitwin-${flavour} ${flavour} mpitwin/kernels/runner/main.cpp)
  target_link_libraries(mpitwin-${flavour} PRIVATE mpitwin_kernels_${flavour})
endforeach()

if(smpi IN_LIST MPITWIN_FLAVOURS)
  mpitwin_library(mpitwin_simulator backends simulator)
  mpitwin_program(mpitwin-sim mpitwin/backends/sim/main.cpp mpitwin_simulator)
  # SimGrid walks long lists of small nodes, which mimalloc keeps side by side.
  find_package(mimalloc QUIET)
  if(mimalloc_FOUND)
    target_link_libraries(mpitwin-sim PRIVATE mimalloc)
  endif()
endif()

# OpenSHMEM has to be the one that came with the MPI library.
if(mpi IN_LIST MPITWIN_FLAVOURS)
  find_program(MPITWIN_OSHCC oshcc)
  find_path(MPITWIN_SHMEM_INCLUDE_DIR shmem.h PATHS ${MPI_CXX_INCLUDE_DIRS} NO_DEFAULT_PATH)
  get_filename_component(mpi_library_directory "${MPI_mpi_LIBRARY}" DIRECTORY)
  find_library(MPITWIN_SHMEM_LIBRARY oshmem HINTS ${mpi_library_directory})
  if(MPITWIN_OSHCC AND MPITWIN_SHMEM_INCLUDE_DIR AND MPITWIN_SHMEM_LIBRARY)
    target_compile_definitions(mpitwin_kernels_mpi PRIVATE MPITWIN_HAS_SHMEM)
    target_link_libraries(mpitwin_kernels_mpi PRIVATE ${MPITWIN_SHMEM_LIBRARY})
    # It gets some symbols through libmpi, where the gold linker does not look.
    target_link_options(mpitwin_kernels_mpi INTERFACE LINKER:--allow-shlib-undefined)
  endif()
endif()
