! A million bytes from rank 0 to rank 1, through the bindings of Fortran 2008.
program modern
  use mpi_f08
  implicit none
  integer :: rank
  integer, asynchronous :: values(250000) = 0
  type(MPI_Request) :: requests(1)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) then
    call MPI_Isend(values, 250000, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, requests(1))
  else
    call MPI_Irecv(values, 250000, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1))
  end if
  call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE)
  call MPI_Finalize()
end program modern
