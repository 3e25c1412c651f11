# The folders of src/mpitwin, each with those that it may include. A folder uses only folders above
# it here, so there is no cycle; tests/layering checks the includes against this.
set(MPITWIN_FOLDERS "")
macro(mpitwin_folder name)
  list(APPEND MPITWIN_FOLDERS ${name})
  set(MPITWIN_USES_${name} ${ARGN})
endmacro()

mpitwin_folder(base)
mpitwin_folder(topology base)
mpitwin_folder(results base)
mpitwin_folder(scenario base results)
mpitwin_folder(twin base topology results)
mpitwin_folder(plan base topology twin)
mpitwin_folder(analysis base topology results scenario twin plan)
mpitwin_folder(comm base)
mpitwin_folder(patterns base topology twin plan comm)
mpitwin_folder(trace base results twin plan comm patterns)
mpitwin_folder(kernels base topology results scenario twin plan analysis comm patterns)
mpitwin_folder(backends base topology results scenario twin plan analysis trace kernels)
mpitwin_folder(studies base topology results scenario twin plan analysis trace kernels backends)
mpitwin_folder(report base topology results scenario twin analysis)
mpitwin_folder(cli base topology results scenario twin plan analysis trace kernels backends studies report)

set(MPITWIN_PURE_FOLDERS base topology results scenario twin plan analysis)
# What an application links: `patterns` and all that it uses.
set(MPITWIN_LIBRARY_FOLDERS base topology results twin plan comm patterns)

# Files that run on the ranks, and are built once for each MPI. Of a kernel, that is all but its
# study, which reads the keys and plans, and so also serves the front end.
set(MPITWIN_RANK_FOLDERS comm patterns kernels)
set(MPITWIN_RANK_FILES "^(comm|patterns|trace/player|kernels/[^/]+)/")
set(MPITWIN_STUDY_FILES "^kernels/[^/]+/study(_[a-z]+)?\\.[ch]pp$")
set(MPITWIN_SIMULATOR_FILES "^backends/sim/")

# Sets `out` to where the file `path` of src/mpitwin runs: `ranks`, `simulator` or `anywhere`.
function(mpitwin_side_of out path)
  if(path MATCHES "${MPITWIN_RANK_FILES}" AND NOT path MATCHES "${MPITWIN_STUDY_FILES}")
    set(${out} ranks PARENT_SCOPE)
  elseif(path MATCHES "${MPITWIN_SIMULATOR_FILES}")
    set(${out} simulator PARENT_SCOPE)
  else()
    set(${out} anywhere PARENT_SCOPE)
  endif()
endfunction()
