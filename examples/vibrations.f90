! The lowest modes of a string of beads, from Fortran. The ranks share out the columns of the matrix, as ScaLAPACK would.
program vibrations
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use tegula
  implicit none
  integer, parameter :: n = 200, nb = 16
  real(real64), allocatable, target :: stiffness(:, :)
  real(real64), target :: squares(3), modes(n, 3)
  integer, allocatable :: columns(:)
  integer :: rank, ranks, i, j
  type(tegula_context) :: context
  type(tegula_array) :: a

  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, rank)
  call mpi_comm_size(mpi_comm_world, ranks)
  columns = [(j, j=1, n)]
  columns = pack(columns, mod((columns - 1)/nb, ranks) == rank)
  allocate (stiffness(n, size(columns)))
  do concurrent(i=1:n, j=1:size(columns))
    stiffness(i, j) = merge(2, 0, i == columns(j)) - merge(1, 0, abs(i - columns(j)) == 1)
  end do

  ! Without the argument `status`, a failure stops the program with its message.
  call tegula_create(context, mpi_comm_world%mpi_val)
  a = tegula_block_cyclic(tegula_local(stiffness, TEGULA_OVERWRITE), [1, 0, n, n, nb, nb, 0, 0, n], 1, ranks)
  call tegula_eigh(context, a, tegula_local(squares), tegula_local(modes))
  call tegula_destroy(context)

  if (rank == 0) print '(a, 3f6.2)', 'overtones:', sqrt(squares/squares(1))
  call mpi_finalize()
end program
