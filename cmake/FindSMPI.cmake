# Finds SimGrid's SMPI and defines SMPI::SMPI. The smpicxx wrapper is not used, because the header
# it forces on every file redefines `exit` and `malloc`.
find_path(SMPI_INCLUDE_DIR smpi/smpi.h)
find_library(SMPI_LIBRARY simgrid)
find_program(SMPI_RUN smpirun)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SMPI REQUIRED_VARS SMPI_LIBRARY SMPI_INCLUDE_DIR SMPI_RUN)

if(SMPI_FOUND AND NOT TARGET SMPI::SMPI)
  add_library(SMPI::SMPI UNKNOWN IMPORTED)
  set_target_properties(SMPI::SMPI PROPERTIES
    IMPORTED_LOCATION ${SMPI_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES "${SMPI_INCLUDE_DIR}/smpi;${SMPI_INCLUDE_DIR}"
    INTERFACE_COMPILE_DEFINITIONS SMPI_NO_OVERRIDE_MALLOC)
endif()
