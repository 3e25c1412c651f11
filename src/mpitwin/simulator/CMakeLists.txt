if(smpi IN_LIST MPITWIN_FLAVOURS)
  mpitwin_module(simulator USES base topology model plan LIBRARIES SMPI::SMPI ${CMAKE_DL_LIBS})
  add_executable(mpitwin-sim main.cpp)
  mpitwin_warnings(mpitwin-sim)
  target_link_libraries(mpitwin-sim PRIVATE mpitwin_simulator)

  # SimGrid walks long lists of small nodes, which mimalloc keeps side by side.
  find_package(mimalloc QUIET)
  if(mimalloc_FOUND)
    target_link_libraries(mpitwin-sim PRIVATE mimalloc)
  endif()
endif()
