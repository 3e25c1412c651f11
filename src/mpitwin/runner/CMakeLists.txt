mpitwin_module(runner USES base scenario results topology comm measure kernels
               LIBRARIES Threads::Threads)

foreach(flavour IN LISTS MPITWIN_FLAVOURS)
  mpitwin_rank_program(mpitwin-${flavour} ${flavour} main.cpp)
  target_link_libraries(mpitwin-${flavour} PRIVATE mpitwin_runner_${flavour})
endforeach()
