# Each script gets the build directory. Status 77 means that this machine cannot run it.
foreach(name docs install slurm)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()
foreach(part open_mpi open_mpi_5 hydra intel pals faults binding cut_short)
  add_test(NAME launchers.${part}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launchers ${PROJECT_BINARY_DIR} ${part})
  set_tests_properties(launchers.${part} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()

if(TARGET mpitwin_simulator)
  add_test(NAME overrides COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/overrides
                                  $<TARGET_FILE:mpitwin_simulator> ${SMPI_LIBRARY})
  set_tests_properties(overrides PROPERTIES SKIP_RETURN_CODE 77)
endif()
