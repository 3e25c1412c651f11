mpitwin_module(launch USES base scenario results topology model process emulation)
target_compile_definitions(mpitwin_launch PRIVATE MPITWIN_MPIEXEC="${MPIEXEC_EXECUTABLE}")
