! The trapezoidal rule; its last act is a reduction.
program integral
  use mpi
  implicit none
  integer :: rank, ranks, steps, i, error
  double precision :: part, total

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  steps = merge(1000, 0, rank == 0)
  call MPI_Bcast(steps, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  part = 0
  do i = rank, steps - 1, ranks
    part = part + (dble(i)**2 + dble(i + 1)**2) / 2
  end do
  call MPI_Reduce(part, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD, error)
  if (rank == 0) print '(a, f14.1)', 'integral', total
  call MPI_Finalize(error)
end program integral
