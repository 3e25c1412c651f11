if(smpi IN_LIST MPITWIN_FLAVOURS)
  mpitwin_rank_program(plain_pattern smpi plain_pattern.smpi.cpp)
endif()
