if(TARGET mpitwin-sim)
  add_library(heap_by_rank MODULE heap_by_rank.cpp)
  mpitwin_warnings(heap_by_rank)
  target_link_libraries(heap_by_rank PRIVATE SMPI::SMPI ${CMAKE_DL_LIBS})
  set_target_properties(heap_by_rank PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
