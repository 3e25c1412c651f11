! The wave equation on a periodic grid, cut into strips, with a transpose now and then.
! usage: wave [STEPS]
program wave
  use mpi
  implicit none
  integer, parameter :: width = 8192, height = 32
  integer :: rank, ranks, ring, above, below, steps, step, error, share, requests(4)
  double precision, allocatable :: now(:, :), before(:, :), next(:, :), turned(:)
  double precision :: energy
  character(len=16) :: argument

  call MPI_Init(error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., ring, error)
  call MPI_Comm_rank(ring, rank, error)
  call MPI_Cart_shift(ring, 0, 1, above, below, error)
  steps = 100
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) steps

  allocate (now(width, 0:height + 1), turned(4*width))
  now = 0
  if (rank == 0) now(width/2, 1) = 1
  before = now
  next = now
  share = size(turned)/ranks
  do step = 1, steps
    call MPI_Irecv(now(1, 0), width, MPI_DOUBLE_PRECISION, above, 0, ring, requests(1), error)
    call MPI_Irecv(now(1, height + 1), width, MPI_DOUBLE_PRECISION, below, 1, ring, requests(2), error)
    call MPI_Isend(now(1, 1), width, MPI_DOUBLE_PRECISION, above, 1, ring, requests(3), error)
    call MPI_Isend(now(1, height), width, MPI_DOUBLE_PRECISION, below, 0, ring, requests(4), error)
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, error)
    next(2:width - 1, 1:height) = now(2:width - 1, 1:height) - before(2:width - 1, 1:height) &
      + (now(1:width - 2, 1:height) + now(3:width, 1:height) &
         + now(2:width - 1, 0:height - 1) + now(2:width - 1, 2:height + 1))/4
    before = now
    now = next
    if (mod(step, 10) /= 0) cycle
    call MPI_Alltoall(now(1, 1), share, MPI_DOUBLE_PRECISION, turned, share, &
                      MPI_DOUBLE_PRECISION, ring, error)
    energy = sum(turned(1:share*ranks)**2)
    call MPI_Allreduce(MPI_IN_PLACE, energy, 1, MPI_DOUBLE_PRECISION, MPI_SUM, ring, error)
    if (rank == 0) print '(a, i6, es22.12)', 'step', step, energy
  end do
  call MPI_Finalize(error)
end program wave
