set(modules ${MPITWIN_LIBRARY_MODULES})
if(MPITWIN_BUILD_PROGRAMS)
  set(modules ${MPITWIN_PURE_MODULES} ${MPITWIN_RANK_MODULES} ${MPITWIN_SIMULATOR_MODULES}
              ${MPITWIN_FRONT_MODULES})
endif()
foreach(module IN LISTS modules)
  add_subdirectory(mpitwin/${module})
endforeach()

# mpitwin::mpi and mpitwin::smpi, as find_package and FetchContent both offer them.
foreach(flavour IN LISTS MPITWIN_FLAVOURS)
  add_library(mpitwin_${flavour} INTERFACE)
  add_library(mpitwin::${flavour} ALIAS mpitwin_${flavour})
  set_target_properties(mpitwin_${flavour} PROPERTIES EXPORT_NAME ${flavour})
  target_link_libraries(mpitwin_${flavour} INTERFACE mpitwin_patterns_${flavour})
endforeach()
