# An application's project. With -DREPOSITORY=URL it fetches mpitwin, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.22)
project(outside CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(mpitwin GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(mpitwin)
else()
  find_package(mpitwin REQUIRED COMPONENTS mpi smpi)
endif()

add_executable(real ${PROGRAM})
target_link_libraries(real PRIVATE mpitwin::mpi)

mpitwin_add_smpi_program(simulated ${PROGRAM})
target_link_libraries(simulated PRIVATE mpitwin::smpi)
