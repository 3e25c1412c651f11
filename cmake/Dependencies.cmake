find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(pugixml REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS graph serialization)

# The back ends that the rank side is built for: `mpi`, `smpi`, both or neither.
set(MPITWIN_FLAVOURS "")

if(MPITWIN_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 COMPONENTS CXX)
  if(MPI_FOUND)
    list(APPEND MPITWIN_FLAVOURS mpi)
  endif()
endif()

if(MPITWIN_WITH_SIMGRID)
  find_package(SMPI)
  if(SMPI_FOUND)
    list(APPEND MPITWIN_FLAVOURS smpi)
  endif()
endif()

set(MPITWIN_RUNTIME_mpi MPI::MPI_CXX)
set(MPITWIN_RUNTIME_smpi SMPI::SMPI)
message(STATUS "mpitwin back ends: ${MPITWIN_FLAVOURS}")
