if(mpi IN_LIST MPITWIN_FLAVOURS)
  mpitwin_rank_program(bare_ping_pong mpi bare_ping_pong.cpp)
endif()
