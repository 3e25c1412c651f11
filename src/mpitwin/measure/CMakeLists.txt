mpitwin_module(measure USES base stats topology scenario results comm)

# OpenSHMEM has to be the one that came with the MPI library.
if(TARGET mpitwin_measure_mpi)
  find_program(MPITWIN_OSHCC oshcc)
  find_path(MPITWIN_SHMEM_INCLUDE_DIR shmem.h PATHS ${MPI_CXX_INCLUDE_DIRS} NO_DEFAULT_PATH)
  get_filename_component(mpi_library_directory "${MPI_mpi_LIBRARY}" DIRECTORY)
  find_library(MPITWIN_SHMEM_LIBRARY oshmem HINTS ${mpi_library_directory})
  if(MPITWIN_OSHCC AND MPITWIN_SHMEM_INCLUDE_DIR AND MPITWIN_SHMEM_LIBRARY)
    target_compile_definitions(mpitwin_measure_mpi PRIVATE MPITWIN_HAS_SHMEM)
    target_link_libraries(mpitwin_measure_mpi PRIVATE ${MPITWIN_SHMEM_LIBRARY})
    # It gets some symbols through libmpi, where the gold linker does not look.
    target_link_options(mpitwin_measure_mpi INTERFACE LINKER:--allow-shlib-undefined)
  endif()
endif()
