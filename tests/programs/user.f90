! Sends 1,000,000 bytes once.
program user
  use mpi
  implicit none
  integer :: rank, error, status(MPI_STATUS_SIZE)
  integer, allocatable :: message(:)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  allocate(message(250000), source=0)
  if (rank == 0) call MPI_Send(message, 250000, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  if (rank == 1) call MPI_Recv(message, 250000, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, status, error)
  call MPI_Finalize(error)
end program user
