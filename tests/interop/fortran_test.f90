! Each routine of the module, on arrays of each kind, and on sections.
program fortran_test
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use tegula
  implicit none
  type(tegula_context) :: context
  real(real64), target :: a(4, 3), b(4), x(2), q(4, 2), r(2, 2), w(1), nothing(0, 0), none(0)
  real(real32), target :: s(2), strided(4)
  complex(real32), target :: c(2, 2), u(2, 2), vh(2, 2)
  complex(real64), target :: h(2, 2), z(2)
  real(real64) :: rcond
  integer :: rank, status

  call tegula_create(context, gpus=0)
  a = reshape([1, 1, 1, 1, 9, 9, 9, 9, 0, 1, 2, 3], shape(a))
  b = [1, 3, 5, 7]
  call tegula_solve(context, tegula_local(a(:, 1:3:2)), tegula_local(b), tegula_local(x), rank, rcond)
  call expect(all(abs(x - [1, 2]) < 1d-13) .and. rank == 2 .and. rcond > 0.1, 'a fit to every other column')
  call tegula_qr(context, tegula_local(a(:, 2:3)), tegula_local(q), tegula_local(r))
  call expect(all(abs(matmul(q, r) - a(:, 2:3)) < 1d-13), 'QR')

  h = reshape([(2, 0), (99, 99), (0, 1), (2, 0)], shape(h))
  call tegula_eigh(context, tegula_local(h, TEGULA_UPPER), tegula_local(w), tegula_local(z), first=2)
  call expect(abs(w(1) - 3) < 1d-14 .and. abs(z(1) - (0, 1)*z(2)) < 1d-14 .and. abs(z(1)) > 0.7, 'the second eigenpair')
  call tegula_eigh(context, tegula_local(nothing), tegula_local(none))

  c = reshape([(0, 0), (0, 3), (4, 0), (0, 0)], shape(c))
  call tegula_svd(context, tegula_local(c), tegula_local(s), tegula_local(u), tegula_local(vh))
  call expect(all(abs(s - [4, 3]) < 1e-5) .and. all(abs(matmul(u*spread(s, 1, 2), vh) - c) < 1e-5), 'the SVD')

  call tegula_svd(context, tegula_local(c), tegula_local(strided(1:3:2)), status=status)
  call expect(status == TEGULA_INVALID_ARGUMENT, 'gaps in a column')
  call expect(index(tegula_message(), 'leading dimension') > 0, 'the message')
  call tegula_solve(context, tegula_local(a(1:2, 1:2)), tegula_local(x), tegula_local(x), status=status)
  call expect(status == TEGULA_SINGULAR, 'a singular matrix')
  call tegula_destroy(context)

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'wrong: '//what
  end subroutine
end program
