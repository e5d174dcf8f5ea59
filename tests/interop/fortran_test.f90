! Each routine of the module, on arrays of each kind, and on sections.
module watching
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use tegula
  implicit none

  type :: watcher
    type(tegula_context) :: context
    logical :: cancels = .false.
    integer :: reports = 0
    type(tegula_progress) :: last
  end type

contains

  subroutine watch(progress, user)
    type(tegula_progress), intent(in) :: progress
    type(c_ptr), intent(in) :: user
    type(watcher), pointer :: state
    call c_f_pointer(user, state)
    state%reports = state%reports + 1
    state%last = progress
    if (state%cancels) call tegula_cancel(state%context)
  end subroutine
end module

program fortran_test
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use tegula
  use watching, only: watch, watcher
  implicit none
  type(tegula_context) :: context
  type(tegula_factorization) :: kept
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

  call factorizations()
  call products()
  call options_and_results()
  call plans()
  call progress_and_cancelling()
  call tegula_destroy(context)
  call tegula_log_determinant(kept, w(1))
  call expect(abs(w(1) - log(8d0)) < 1d-14, 'a factorization that outlives its context')
  call tegula_free_factorization(kept)
  call tegula_log_determinant(kept, w(1), status=status)
  call expect(status == TEGULA_INVALID_ARGUMENT, 'a factorization that was freed')

contains

  !> Leaves in `kept` the Cholesky factorization of a matrix whose determinant is 8.
  subroutine factorizations()
    real(real64), target :: definite(2, 2)
    complex(real64), target :: general(2, 2), rhs(2), solution(2)
    complex(real64) :: sign
    real(real64) :: logarithm
    type(tegula_result) :: result
    general = reshape([(0, 0), (3, 0), (0, 2), (1, 1)], shape(general))
    rhs = [(1, 2), (3, 4)]
    call tegula_factorize(context, TEGULA_ROUTINE_LU, tegula_local(general), kept, result=result)
    call expect(result%method == 'lu' .and. result%rank == -1, 'the result of a factorization')
    call tegula_solve_factored(context, kept, tegula_local(rhs), tegula_local(solution))
    call expect(all(abs(matmul(general, solution) - rhs) < 1d-14), 'a solve with an LU')
    call tegula_solve_factored(context, kept, tegula_local(rhs), tegula_local(solution), TEGULA_OP_ADJOINT)
    call expect(all(abs(matmul(solution, conjg(general)) - rhs) < 1d-14), 'a solve with its adjoint')
    call tegula_log_determinant(kept, logarithm, sign)
    call expect(abs(sign*exp(logarithm) - (0, -6)) < 1d-13, 'its determinant')
    call tegula_solve_factored(context, kept, tegula_local(x), tegula_local(x), status=status)
    call expect(status == TEGULA_INVALID_ARGUMENT, 'another type')

    call tegula_factorize(context, TEGULA_ROUTINE_QR, tegula_local(a(:, 1:3:2)), kept)
    x = 0
    call tegula_solve_factored(context, kept, tegula_local(b), tegula_local(x))
    call expect(all(abs(x - [1, 2]) < 1d-13), 'a fit with a QR')

    call tegula_factorize(context, TEGULA_ROUTINE_LU, tegula_local(a(1:2, 1:2)), kept, &
                          options=tegula_options(allow_singular=.true.))
    call tegula_log_determinant(kept, logarithm, sign)
    call expect(abs(sign*exp(logarithm)) < 1d-14, 'the determinant of a singular matrix')

    definite = reshape([3, 99, 1, 3], shape(definite))
    call tegula_factorize(context, TEGULA_ROUTINE_CHOLESKY, tegula_local(definite, TEGULA_UPPER), kept)
    call tegula_rcond(context, kept, rcond)
    call expect(rcond > 0.25 .and. rcond < 0.99, 'an estimate of rcond, which is a half')

    definite = reshape([0, 1, 99, 0], shape(definite))
    block
      type(tegula_factorization) :: indefinite
      integer :: inertia(3)
      call tegula_factorize(context, TEGULA_ROUTINE_LDL, tegula_local(definite), indefinite)
      call tegula_inertia(indefinite, inertia)
      call tegula_free_factorization(indefinite)
      call expect(all(inertia == [1, 1, 0]), 'the inertia')
    end block
  end subroutine

  subroutine products()
    real(real64), target :: gram(3, 3)
    complex(real32), target :: total(2, 2)
    call tegula_multiply(context, tegula_local(a), tegula_local(a), tegula_local(gram), op_a=TEGULA_OP_TRANSPOSE)
    call expect(all(abs(gram - matmul(transpose(a), a)) < 1d-13), 'a product')
    call tegula_multiply(context, tegula_local(a), tegula_local(a), tegula_local(gram), 0.5d0, 2, TEGULA_OP_TRANSPOSE)
    call expect(all(abs(gram - 2.5d0*matmul(transpose(a), a)) < 1d-13), 'real and integer scalars')
    total = 1
    call tegula_multiply(context, tegula_local(c), tegula_local(c), tegula_local(total), alpha=(0.0, 2.0), &
                         beta=(1d0, -1d0), op_b=TEGULA_OP_ADJOINT)
    call expect(all(abs(total - (0, 2)*matmul(c, conjg(transpose(c))) - (1, -1)) < 1e-5), 'complex scalars')
    call tegula_multiply(context, tegula_local(c), tegula_local(c), tegula_local(total), 'two', status=status)
    call expect(status == TEGULA_INVALID_ARGUMENT, 'a word for a scalar')
  end subroutine

  subroutine options_and_results()
    real(real64), target :: square(2, 2), rhs(2), values(2)
    type(tegula_result) :: result
    square = reshape([1d0, 1d0, 1d0, 1d0 + 2d0**(-20)], shape(square))
    rhs = matmul(square, [1d0, 3d0])
    call tegula_solve(context, tegula_local(square), tegula_local(rhs), tegula_local(x), result=result, &
                      options=tegula_options(method=TEGULA_METHOD_QR, tile_rows=2, tile_cols=2))
    call expect(result%method == 'qr' .and. result%rank == 2 .and. result%rcond < 1d-6, 'a result')
    call expect(result%seconds > 0 .and. result%tile_rows == 2 .and. result%grid_cols == 1, 'its time and layout')
    call expect(maxval(abs(x - [1, 3]))/3 <= result%error_bound .and. result%error_bound < 1d-6, 'the error bound')
    call expect(result%backward_error < 1d-14, 'the backward error')
    call tegula_solve(context, tegula_local(square), tegula_local(rhs), tegula_local(x), result=result, &
                      options=tegula_options(method=TEGULA_METHOD_SVD, rank_tolerance=1d-3, refine=.false.))
    call expect(result%rank == 1 .and. result%refinements == 0 .and. all(abs(x - 2) < 1d-5), 'a rank tolerance')

    square = reshape([2, 1, 1, 2], shape(square))
    call tegula_eigh(context, tegula_local(square), tegula_local(values), result=result, &
                     options=tegula_options(method=TEGULA_METHOD_JACOBI))
    call expect(result%method == 'jacobi' .and. all(abs(values - [1, 3]) < 1d-14), 'eigh by a method')
    call tegula_svd(context, tegula_local(square), tegula_local(values), result=result, &
                    options=tegula_options(method=TEGULA_METHOD_JACOBI))
    call expect(result%method == 'jacobi' .and. all(abs(values - [3, 1]) < 1d-14), 'the SVD by a method')
    call tegula_qr(context, tegula_local(square), r=tegula_local(r), result=result, &
                   options=tegula_options(method=TEGULA_METHOD_GIVENS))
    call expect(result%method == 'givens' .and. abs(abs(r(1, 1)) - sqrt(5d0)) < 1d-14, 'QR by a method')
    square(1, 2) = 5
    call tegula_eigh(context, tegula_local(square), tegula_local(values), status=status, result=result, &
                     options=tegula_options(check_hermitian=.true.))
    call expect(status == TEGULA_INVALID_ARGUMENT .and. result%method == '', 'a matrix that is not Hermitian')
  end subroutine

  subroutine plans()
    type(tegula_cost) :: cost
    call tegula_plan(TEGULA_ROUTINE_CHOLESKY, TEGULA_F64, 2000, 2000, cost, 'cluster  ', &
                     options=tegula_options(tile_rows=100, tile_cols=100, ranks=4, cpus=2))
    call expect(cost%method == 'cholesky' .and. cost%grid_rows*cost%grid_cols == 4, 'a plan')
    call expect(abs(cost%flops/(2000d0**3/3) - 1) < 0.25 .and. cost%seconds >= cost%flops/(8*40d9), 'its time')
    call expect(cost%total_memory >= 4*2000**2 .and. cost%memory < cost%total_memory, 'its memory')
    call expect(cost%messages > 0 .and. cost%bytes_sent > 1000*cost%messages, 'its messages')
    call tegula_plan(TEGULA_ROUTINE_LU, TEGULA_C64, 100, 100, cost)
    call expect(ieee_is_nan(cost%seconds) .and. cost%bytes_sent == 0, 'a plan without a machine')
    call tegula_plan(TEGULA_ROUTINE_LU, TEGULA_C64, 100, 100, cost, 'abacus', status)
    call expect(status == TEGULA_INVALID_ARGUMENT, 'an unknown machine')
    call expect(index(tegula_message(), "'abacus'") > 0, 'its name')
  end subroutine

  subroutine progress_and_cancelling()
    type(watcher), target :: state
    state%context = context
    call tegula_set_progress(context, watch, c_loc(state), seconds=0d0)
    call tegula_solve(context, tegula_local(a(:, 1:3:2)), tegula_local(b), tegula_local(x))
    call expect(state%reports > 0, 'reports of progress')
    call expect(state%last%routine == 'solve' .and. state%last%seconds > 0 .and. state%last%fraction < 1, 'a report')
    state%cancels = .true.
    call tegula_solve(context, tegula_local(a(:, 1:3:2)), tegula_local(b), tegula_local(x), status=status)
    call expect(status == TEGULA_CANCELLED, 'cancelling')
    call tegula_set_progress(context)
    state%reports = 0
    x = 0
    call tegula_solve(context, tegula_local(a(:, 1:3:2)), tegula_local(b), tegula_local(x))
    call expect(state%reports == 0 .and. all(abs(x - [1, 2]) < 1d-13), 'the call after, without reports')
  end subroutine

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'wrong: '//what
  end subroutine
end program
