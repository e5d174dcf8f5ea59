! The Fortran interface, over that of C. <tegula/tegula.h> has the contracts; places count from one here.
module tegula
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: tegula_create, tegula_destroy, tegula_message, tegula_local, tegula_block_cyclic
  public :: tegula_solve, tegula_qr, tegula_eigh, tegula_svd, tegula_multiply, tegula_plan
  public :: tegula_factorize, tegula_solve_factored, tegula_rcond, tegula_log_determinant, tegula_free_factorization
  public :: tegula_inertia, tegula_set_progress, tegula_progress_callback, tegula_cancel

  integer, parameter, public :: TEGULA_OK = 0, TEGULA_INVALID_ARGUMENT = 1, TEGULA_SINGULAR = 2, &
                                TEGULA_NOT_POSITIVE_DEFINITE = 3, TEGULA_NUMERICAL_ERROR = 4, &
                                TEGULA_RESOURCE_ERROR = 5, TEGULA_CANCELLED = 6
  integer, parameter, public :: TEGULA_ANY = -1
  integer, parameter, public :: TEGULA_F32 = 1, TEGULA_F64 = 2, TEGULA_C64 = 3, TEGULA_C128 = 4
  integer, parameter, public :: TEGULA_OVERWRITE = 2, TEGULA_COLUMN_MAJOR_GRID = 4, TEGULA_UPPER = 8, &
                                TEGULA_SYMMETRIC = 16
  integer, parameter, public :: TEGULA_OP_NONE = 0, TEGULA_OP_TRANSPOSE = 1, TEGULA_OP_ADJOINT = 2
  integer, parameter, public :: TEGULA_ROUTINE_CHOLESKY = 1, TEGULA_ROUTINE_LU = 2, TEGULA_ROUTINE_QR = 3, &
                                TEGULA_ROUTINE_SOLVE = 4, TEGULA_ROUTINE_EIGH = 5, TEGULA_ROUTINE_SVD = 6, &
                                TEGULA_ROUTINE_LDL = 7
  integer, parameter, public :: TEGULA_METHOD_AUTOMATIC = 0, TEGULA_METHOD_LU = 1, TEGULA_METHOD_CHOLESKY = 2, &
                                TEGULA_METHOD_QR = 3, TEGULA_METHOD_MIXED = 4, TEGULA_METHOD_SVD = 5, &
                                TEGULA_METHOD_PIVOTED = 6, TEGULA_METHOD_HOUSEHOLDER = 7, TEGULA_METHOD_TSQR = 8, &
                                TEGULA_METHOD_GIVENS = 9, TEGULA_METHOD_TWO_STAGE = 10, TEGULA_METHOD_JACOBI = 11, &
                                TEGULA_METHOD_KRYLOV = 12, TEGULA_METHOD_LDL = 13

  type, public :: tegula_options
    integer :: method = TEGULA_METHOD_AUTOMATIC
    integer :: tile_rows = 0, tile_cols = 0, grid_rows = 0, grid_cols = 0
    real(c_double) :: rank_tolerance = TEGULA_ANY, b_tolerance = TEGULA_ANY
    logical :: refine = .true., tf32 = .false., allow_singular = .false., check_hermitian = .false.
    integer :: ranks = TEGULA_ANY, rank = TEGULA_ANY, cpus = TEGULA_ANY, gpus = TEGULA_ANY
    logical :: vectors = .false.
    integer :: right_hand_sides = 1
  end type

  !> After a failure it has these initial values.
  type, public :: tegula_result
    character(32) :: method = ''
    real(c_double) :: seconds = 0
    integer :: tile_rows = 0, tile_cols = 0, grid_rows = 0, grid_cols = 0
    integer(c_int64_t) :: memory = 0, bytes_sent = 0
    integer :: rank = -1, refinements = -1
    real(c_double) :: rcond = 0, error_bound = huge(1.0_c_double), backward_error = huge(1.0_c_double)
  end type

  type, public :: tegula_cost
    character(32) :: method = ''
    real(c_double) :: seconds = 0
    integer :: tile_rows = 0, tile_cols = 0, grid_rows = 0, grid_cols = 0
    integer(c_int64_t) :: memory = 0, total_memory = 0, bytes_sent = 0, messages = 0
    real(c_double) :: flops = 0
  end type

  type, public :: tegula_progress
    character(:), allocatable :: routine, stage
    real(c_double) :: seconds = 0, fraction = -1
  end type

  abstract interface
    subroutine tegula_progress_callback(progress, user)
      import
      type(tegula_progress), intent(in) :: progress
      type(c_ptr), intent(in) :: user
    end subroutine
  end interface

  !> What C holds as its user pointer, so that a callback need not be `bind(c)`.
  type :: progress_observer
    procedure(tegula_progress_callback), pointer, nopass :: callback => null()
    type(c_ptr) :: user = c_null_ptr
  end type

  type, public :: tegula_context
    type(c_ptr), private :: handle = c_null_ptr
    type(progress_observer), pointer, private :: observer => null()
  end type

  type, public :: tegula_factorization
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, bind(c), public :: tegula_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: rows = 0, cols = 0, ld = 0, block_rows = 0, block_cols = 0
    integer(c_int) :: type = 0, flags = 0, grid_rows = 0, grid_cols = 0, source_row = 0, source_col = 0
    integer(c_int64_t) :: reserved(4) = 0
  end type

  ! The structs of C. The public types above stand in for them, with logicals and strings.

  type, bind(c) :: c_options
    integer(c_int) :: version, method
    integer(c_int64_t) :: tile_rows, tile_cols
    integer(c_int) :: grid_rows, grid_cols
    real(c_double) :: rank_tolerance, b_tolerance
    integer(c_int) :: refine, tf32, allow_singular, check_hermitian
    integer(c_int) :: ranks, rank, cpus, gpus, vectors, right_hand_sides
    integer(c_int64_t) :: reserved(16)
  end type

  type, bind(c) :: c_result
    character(kind=c_char) :: method(32)
    real(c_double) :: seconds
    integer(c_int64_t) :: tile_rows, tile_cols
    integer(c_int) :: grid_rows, grid_cols
    integer(c_int64_t) :: memory, bytes_sent, rank, refinements
    real(c_double) :: rcond, error_bound, backward_error
    integer(c_int64_t) :: reserved(8)
  end type

  type, bind(c) :: c_cost
    character(kind=c_char) :: method(32)
    real(c_double) :: seconds
    integer(c_int64_t) :: tile_rows, tile_cols
    integer(c_int) :: grid_rows, grid_cols
    integer(c_int64_t) :: memory, total_memory, bytes_sent, messages
    real(c_double) :: flops
    integer(c_int64_t) :: reserved(8)
  end type

  type, bind(c) :: c_progress
    type(c_ptr) :: routine, stage
    real(c_double) :: seconds, fraction
  end type

  type, bind(c) :: c_scalar
    real(c_double) :: re, im
  end type

  interface
    integer(c_int) function c_create(context, cpus, gpus) bind(c, name='tegula_create')
      import
      type(c_ptr), intent(out) :: context
      integer(c_int), value :: cpus, gpus
    end function

    integer(c_int) function c_create_on(context, comm, cpus, gpus) bind(c, name='tegula_create_on_fortran_comm')
      import
      type(c_ptr), intent(out) :: context
      integer(c_int), value :: comm, cpus, gpus
    end function

    subroutine c_destroy(context) bind(c, name='tegula_destroy')
      import
      type(c_ptr), value :: context
    end subroutine

    type(c_ptr) function c_message() bind(c, name='tegula_message')
      import
    end function

    integer(c_size_t) function c_length(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function c_set_progress(context, callback, user, seconds) bind(c, name='tegula_set_progress')
      import
      type(c_ptr), value :: context, user
      type(c_funptr), value :: callback
      real(c_double), value :: seconds
    end function

    subroutine c_cancel(context) bind(c, name='tegula_cancel')
      import
      type(c_ptr), value :: context
    end subroutine

    type(c_options) function c_default_options() bind(c, name='tegula_default_options')
      import
    end function

    integer(c_int) function c_solve(context, a, b, x, options, result) bind(c, name='tegula_solve_with')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a, b, x
      type(c_options), intent(in) :: options
      type(c_result), intent(out) :: result
    end function

    integer(c_int) function c_qr(context, a, q, r, options, result) bind(c, name='tegula_qr_with')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a
      type(tegula_array), intent(in), optional :: q, r
      type(c_options), intent(in) :: options
      type(c_result), intent(out) :: result
    end function

    integer(c_int) function c_eigh(context, a, b, first, values, vectors, options, result) &
      bind(c, name='tegula_eigh_with')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a, values
      type(tegula_array), intent(in), optional :: b, vectors
      integer(c_int64_t), value :: first
      type(c_options), intent(in) :: options
      type(c_result), intent(out) :: result
    end function

    integer(c_int) function c_svd(context, a, values, u, vh, options, result) bind(c, name='tegula_svd_with')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a, values
      type(tegula_array), intent(in), optional :: u, vh
      type(c_options), intent(in) :: options
      type(c_result), intent(out) :: result
    end function

    integer(c_int) function c_multiply(context, op_a, op_b, alpha, a, b, beta, c) bind(c, name='tegula_multiply')
      import
      type(c_ptr), value :: context
      integer(c_int), value :: op_a, op_b
      type(c_scalar), value :: alpha, beta
      type(tegula_array), intent(in) :: a, b, c
    end function

    integer(c_int) function c_factorize(context, routine, a, factorization, options, result) &
      bind(c, name='tegula_factorize')
      import
      type(c_ptr), value :: context
      integer(c_int), value :: routine
      type(tegula_array), intent(in) :: a
      type(c_ptr), intent(out) :: factorization
      type(c_options), intent(in) :: options
      type(c_result), intent(out) :: result
    end function

    integer(c_int) function c_solve_factored(context, factorization, op, b, x) bind(c, name='tegula_solve_factored')
      import
      type(c_ptr), value :: context, factorization
      integer(c_int), value :: op
      type(tegula_array), intent(in) :: b, x
    end function

    integer(c_int) function c_rcond(context, factorization, rcond) bind(c, name='tegula_rcond')
      import
      type(c_ptr), value :: context, factorization
      real(c_double), intent(out) :: rcond
    end function

    integer(c_int) function c_log_determinant(factorization, log_modulus, sign) bind(c, name='tegula_log_determinant')
      import
      type(c_ptr), value :: factorization
      real(c_double), intent(out) :: log_modulus
      type(c_scalar), intent(out) :: sign
    end function

    integer(c_int) function c_inertia(factorization, inertia) bind(c, name='tegula_inertia')
      import
      type(c_ptr), value :: factorization
      integer(c_int64_t), intent(inout) :: inertia(3)
    end function

    subroutine c_free_factorization(factorization) bind(c, name='tegula_free_factorization')
      import
      type(c_ptr), value :: factorization
    end subroutine

    integer(c_int) function c_plan(routine, type, rows, cols, machine, options, cost) bind(c, name='tegula_plan')
      import
      integer(c_int), value :: routine, type
      integer(c_int64_t), value :: rows, cols
      character(kind=c_char), intent(in), optional :: machine(*)
      type(c_options), intent(in) :: options
      type(c_cost), intent(out) :: cost
    end function
  end interface

  !> A matrix, or a vector as one column. The array needs the attribute `target`, and contiguous columns.
  interface tegula_local
    module procedure matrix_f32, matrix_f64, matrix_c64, matrix_c128
    module procedure vector_f32, vector_f64, vector_c64, vector_c128
  end interface

contains

  integer function given(value, otherwise)
    integer, intent(in), optional :: value
    integer, intent(in) :: otherwise
    given = otherwise
    if (present(value)) given = value
  end function

  !> Stops the program on a failure that the caller does not ask about.
  subroutine finish(outcome, status)
    integer(c_int), intent(in) :: outcome
    integer, intent(out), optional :: status
    if (present(status)) then
      status = outcome
    else if (outcome /= TEGULA_OK) then
      write (error_unit, '(2a)') 'tegula: ', tegula_message()
      error stop
    end if
  end subroutine

  !> The same for a call that has a result.
  subroutine finish_with(outcome, found, status, result)
    integer(c_int), intent(in) :: outcome
    type(c_result), intent(in) :: found
    integer, intent(out), optional :: status
    type(tegula_result), intent(out), optional :: result
    call finish(outcome, status)
    if (outcome /= TEGULA_OK .or. .not. present(result)) return
    result = tegula_result(method_of(found%method), found%seconds, int(found%tile_rows), int(found%tile_cols), &
                           found%grid_rows, found%grid_cols, found%memory, found%bytes_sent, int(found%rank), &
                           int(found%refinements), found%rcond, found%error_bound, found%backward_error)
  end subroutine

  character(32) function method_of(letters) result(text)
    character(kind=c_char), intent(in) :: letters(32)
    text = transfer(letters, text)
    text(index(text, c_null_char):) = ''
  end function

  !> Copies a C string. It is no function, because gfortran keeps the length of a function's string in static memory,
  !> which threads would share.
  subroutine copy_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end subroutine

  type(c_options) function options_of(options) result(c)
    type(tegula_options), intent(in), optional :: options
    c = c_default_options()
    if (.not. present(options)) return
    c = c_options(c%version, options%method, options%tile_rows, options%tile_cols, options%grid_rows, &
                  options%grid_cols, options%rank_tolerance, options%b_tolerance, &
                  merge(1, 0, options%refine), merge(1, 0, options%tf32), &
                  merge(1, 0, options%allow_singular), merge(1, 0, options%check_hermitian), options%ranks, &
                  options%rank, options%cpus, options%gpus, merge(1, 0, options%vectors), options%right_hand_sides, &
                  c%reserved)
  end function

  !> What is not a number of a known kind becomes a NaN, which C refuses on every rank.
  type(c_scalar) function scalar_of(number, otherwise) result(scalar)
    use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
    class(*), intent(in), optional :: number
    integer, intent(in) :: otherwise
    complex(c_double_complex) :: z
    z = otherwise
    if (present(number)) then
      select type (number)
      type is (integer)
        z = number
      type is (real(c_float))
        z = number
      type is (real(c_double))
        z = number
      type is (complex(c_float_complex))
        z = number
      type is (complex(c_double_complex))
        z = number
      class default
        z = ieee_value(0.0_c_double, ieee_quiet_nan)
      end select
    end if
    scalar = c_scalar(real(z), aimag(z))
  end function

  function tegula_message() result(text)
    character(:), allocatable :: text
    call copy_text(c_message(), text)
  end function

  !> Of this process alone, or of all ranks of `comm`. With `mpi_f08`, pass `comm%mpi_val`.
  subroutine tegula_create(context, comm, cpus, gpus, status)
    type(tegula_context), intent(out) :: context
    integer, intent(in), optional :: comm, cpus, gpus
    integer, intent(out), optional :: status
    if (present(comm)) then
      call finish(c_create_on(context%handle, comm, given(cpus, -1), given(gpus, -1)), status)
    else
      call finish(c_create(context%handle, given(cpus, -1), given(gpus, -1)), status)
    end if
    if (c_associated(context%handle)) allocate (context%observer)
  end subroutine

  subroutine tegula_destroy(context)
    type(tegula_context), intent(inout) :: context
    call c_destroy(context%handle)
    context%handle = c_null_ptr
    if (associated(context%observer)) deallocate (context%observer)
  end subroutine

  !> By default a report comes every tenth of a second. Without `callback`, the reports end.
  subroutine tegula_set_progress(context, callback, user, seconds, status)
    type(tegula_context), intent(inout) :: context
    procedure(tegula_progress_callback), optional :: callback
    type(c_ptr), intent(in), optional :: user
    real(c_double), intent(in), optional :: seconds
    integer, intent(out), optional :: status
    real(c_double) :: interval
    integer(c_int) :: outcome
    interval = 0.1_c_double
    if (present(seconds)) interval = seconds
    if (present(callback) .and. associated(context%observer)) then
      outcome = c_set_progress(context%handle, c_funloc(forward_progress), c_loc(context%observer), interval)
      if (outcome == TEGULA_OK) then
        context%observer%callback => callback
        context%observer%user = c_null_ptr
        if (present(user)) context%observer%user = user
      end if
    else
      outcome = c_set_progress(context%handle, c_null_funptr, c_null_ptr, interval)
    end if
    call finish(outcome, status)
  end subroutine

  subroutine forward_progress(state, address) bind(c, name='')
    type(c_progress), intent(in) :: state
    type(c_ptr), value :: address
    type(progress_observer), pointer :: observer
    type(tegula_progress) :: progress
    call c_f_pointer(address, observer)
    call copy_text(state%routine, progress%routine)
    call copy_text(state%stage, progress%stage)
    progress%seconds = state%seconds
    progress%fraction = state%fraction
    call observer%callback(progress, observer%user)
  end subroutine

  !> It is recursive because a signal may interrupt it.
  recursive subroutine tegula_cancel(context)
    type(tegula_context), intent(in) :: context
    call c_cancel(context%handle)
  end subroutine

  subroutine tegula_solve(context, a, b, x, rank, rcond, status, options, result)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, b, x
    integer, intent(out), optional :: rank, status
    real(c_double), intent(out), optional :: rcond
    type(tegula_options), intent(in), optional :: options
    type(tegula_result), intent(out), optional :: result
    type(c_result) :: found
    integer(c_int) :: outcome
    outcome = c_solve(context%handle, a, b, x, options_of(options), found)
    call finish_with(outcome, found, status, result)
    if (present(rank)) rank = 0
    if (outcome /= TEGULA_OK) return
    if (present(rank)) rank = int(found%rank)
    if (present(rcond)) rcond = found%rcond
  end subroutine

  subroutine tegula_qr(context, a, q, r, status, options, result)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a
    type(tegula_array), intent(in), optional :: q, r
    integer, intent(out), optional :: status
    type(tegula_options), intent(in), optional :: options
    type(tegula_result), intent(out), optional :: result
    type(c_result) :: found
    integer(c_int) :: outcome
    outcome = c_qr(context%handle, a, q, r, options_of(options), found)
    call finish_with(outcome, found, status, result)
  end subroutine

  subroutine tegula_eigh(context, a, values, vectors, b, first, status, options, result)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, values
    type(tegula_array), intent(in), optional :: vectors, b
    integer, intent(in), optional :: first
    integer, intent(out), optional :: status
    type(tegula_options), intent(in), optional :: options
    type(tegula_result), intent(out), optional :: result
    type(c_result) :: found
    integer(c_int) :: outcome
    outcome = c_eigh(context%handle, a, b, given(first, 1) - 1_c_int64_t, values, vectors, options_of(options), found)
    call finish_with(outcome, found, status, result)
  end subroutine

  subroutine tegula_svd(context, a, values, u, vh, status, options, result)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, values
    type(tegula_array), intent(in), optional :: u, vh
    integer, intent(out), optional :: status
    type(tegula_options), intent(in), optional :: options
    type(tegula_result), intent(out), optional :: result
    type(c_result) :: found
    integer(c_int) :: outcome
    outcome = c_svd(context%handle, a, values, u, vh, options_of(options), found)
    call finish_with(outcome, found, status, result)
  end subroutine

  !> C = alpha op(A) op(B) + beta C; by default, C = A B. The scalars may be integer, real or complex.
  subroutine tegula_multiply(context, a, b, c, alpha, beta, op_a, op_b, status)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, b, c
    class(*), intent(in), optional :: alpha, beta
    integer, intent(in), optional :: op_a, op_b
    integer, intent(out), optional :: status
    call finish(c_multiply(context%handle, given(op_a, TEGULA_OP_NONE), given(op_b, TEGULA_OP_NONE), &
                           scalar_of(alpha, 1), a, b, scalar_of(beta, 0), c), status)
  end subroutine

  !> What `factorization` held before is freed.
  subroutine tegula_factorize(context, routine, a, factorization, status, options, result)
    type(tegula_context), intent(in) :: context
    integer, intent(in) :: routine
    type(tegula_array), intent(in) :: a
    type(tegula_factorization), intent(inout) :: factorization
    integer, intent(out), optional :: status
    type(tegula_options), intent(in), optional :: options
    type(tegula_result), intent(out), optional :: result
    type(c_result) :: found
    integer(c_int) :: outcome
    call tegula_free_factorization(factorization)
    outcome = c_factorize(context%handle, routine, a, factorization%handle, options_of(options), found)
    call finish_with(outcome, found, status, result)
  end subroutine

  subroutine tegula_solve_factored(context, factorization, b, x, op, status)
    type(tegula_context), intent(in) :: context
    type(tegula_factorization), intent(in) :: factorization
    type(tegula_array), intent(in) :: b, x
    integer, intent(in), optional :: op
    integer, intent(out), optional :: status
    call finish(c_solve_factored(context%handle, factorization%handle, given(op, TEGULA_OP_NONE), b, x), status)
  end subroutine

  subroutine tegula_rcond(context, factorization, rcond, status)
    type(tegula_context), intent(in) :: context
    type(tegula_factorization), intent(in) :: factorization
    real(c_double), intent(out) :: rcond
    integer, intent(out), optional :: status
    call finish(c_rcond(context%handle, factorization%handle, rcond), status)
  end subroutine

  subroutine tegula_log_determinant(factorization, log_modulus, sign, status)
    type(tegula_factorization), intent(in) :: factorization
    real(c_double), intent(out) :: log_modulus
    complex(c_double_complex), intent(out), optional :: sign
    integer, intent(out), optional :: status
    type(c_scalar) :: found
    integer(c_int) :: outcome
    outcome = c_log_determinant(factorization%handle, log_modulus, found)
    call finish(outcome, status)
    if (outcome == TEGULA_OK .and. present(sign)) sign = cmplx(found%re, found%im, c_double_complex)
  end subroutine

  subroutine tegula_inertia(factorization, inertia, status)
    type(tegula_factorization), intent(in) :: factorization
    integer, intent(out) :: inertia(3)
    integer, intent(out), optional :: status
    integer(c_int64_t) :: found(3)
    found = -1
    call finish(c_inertia(factorization%handle, found), status)
    inertia = int(found)
  end subroutine

  subroutine tegula_free_factorization(factorization)
    type(tegula_factorization), intent(inout) :: factorization
    call c_free_factorization(factorization%handle)
    factorization%handle = c_null_ptr
  end subroutine

  subroutine tegula_plan(routine, type, rows, cols, cost, machine, status, options)
    integer, intent(in) :: routine, type, rows, cols
    type(tegula_cost), intent(out) :: cost
    character(*), intent(in), optional :: machine
    integer, intent(out), optional :: status
    type(tegula_options), intent(in), optional :: options
    type(c_cost) :: found
    integer(c_int) :: outcome
    associate (m => int(rows, c_int64_t), n => int(cols, c_int64_t))
      if (present(machine)) then
        outcome = c_plan(routine, type, m, n, trim(machine)//c_null_char, options_of(options), found)
      else
        outcome = c_plan(routine, type, m, n, options=options_of(options), cost=found)
      end if
    end associate
    call finish(outcome, status)
    if (outcome /= TEGULA_OK) return
    cost = tegula_cost(method_of(found%method), found%seconds, int(found%tile_rows), int(found%tile_cols), &
                       found%grid_rows, found%grid_cols, found%memory, found%total_memory, found%bytes_sent, &
                       found%messages, found%flops)
  end subroutine

  !> The matrix that a ScaLAPACK descriptor makes of a local array, on a grid of the context's first ranks.
  type(tegula_array) function tegula_block_cyclic(local, descriptor, grid_rows, grid_cols) result(a)
    type(tegula_array), intent(in) :: local
    integer, intent(in) :: descriptor(9), grid_rows, grid_cols
    a = tegula_array(local%data, descriptor(3), descriptor(4), descriptor(9), descriptor(5), descriptor(6), &
                     local%type, local%flags, grid_rows, grid_cols, descriptor(7), descriptor(8))
    if (local%ld == 0) a%ld = 0
  end function

  !> From the addresses of an array's first entry, and of the next ones down and across where it has any. Gaps in a
  !> column give a leading dimension of zero, which every call refuses.
  type(tegula_array) function described(type, bits, extents, first, below, beside, flags) result(a)
    integer, intent(in) :: type, bits
    integer(c_int64_t), intent(in) :: extents(2)
    type(c_ptr), intent(in) :: first, below, beside
    integer, intent(in), optional :: flags
    a = tegula_array(first, extents(1), extents(2), max(extents(1), 1_c_int64_t), type=type, flags=given(flags, 0))
    if (any(extents == 0)) return
    if (extents(2) > 1) a%ld = bytes_to(beside)/(bits/8)
    if (extents(1) > 1 .and. bytes_to(below) /= bits/8) a%ld = 0
  contains
    integer(c_intptr_t) function bytes_to(address)
      type(c_ptr), intent(in) :: address
      bytes_to = transfer(address, 0_c_intptr_t) - transfer(first, 0_c_intptr_t)
    end function
  end function

  type(tegula_array) function matrix_f32(x, flags) result(a)
    real(c_float), pointer, intent(in) :: x(:, :)
    integer, intent(in), optional :: flags
    type(c_ptr) :: at(3)
    at = c_null_ptr
    associate (i => lbound(x, 1), j => lbound(x, 2))
      if (size(x, kind=c_int64_t) > 0) at = [c_loc(x(i, j)), c_loc(x(min(i + 1, ubound(x, 1)), j)), &
                                             c_loc(x(i, min(j + 1, ubound(x, 2))))]
    end associate
    a = described(TEGULA_F32, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
  end function

  type(tegula_array) function vector_f32(x, flags) result(a)
    real(c_float), pointer, intent(in) :: x(:)
    integer, intent(in), optional :: flags
    real(c_float), pointer :: column(:, :)
    column(1:size(x, kind=c_int64_t), 1:1) => x
    a = matrix_f32(column, flags)
  end function

  type(tegula_array) function matrix_f64(x, flags) result(a)
    real(c_double), pointer, intent(in) :: x(:, :)
    integer, intent(in), optional :: flags
    type(c_ptr) :: at(3)
    at = c_null_ptr
    associate (i => lbound(x, 1), j => lbound(x, 2))
      if (size(x, kind=c_int64_t) > 0) at = [c_loc(x(i, j)), c_loc(x(min(i + 1, ubound(x, 1)), j)), &
                                             c_loc(x(i, min(j + 1, ubound(x, 2))))]
    end associate
    a = described(TEGULA_F64, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
  end function

  type(tegula_array) function vector_f64(x, flags) result(a)
    real(c_double), pointer, intent(in) :: x(:)
    integer, intent(in), optional :: flags
    real(c_double), pointer :: column(:, :)
    column(1:size(x, kind=c_int64_t), 1:1) => x
    a = matrix_f64(column, flags)
  end function

  type(tegula_array) function matrix_c64(x, flags) result(a)
    complex(c_float_complex), pointer, intent(in) :: x(:, :)
    integer, intent(in), optional :: flags
    type(c_ptr) :: at(3)
    at = c_null_ptr
    associate (i => lbound(x, 1), j => lbound(x, 2))
      if (size(x, kind=c_int64_t) > 0) at = [c_loc(x(i, j)), c_loc(x(min(i + 1, ubound(x, 1)), j)), &
                                             c_loc(x(i, min(j + 1, ubound(x, 2))))]
    end associate
    a = described(TEGULA_C64, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
  end function

  type(tegula_array) function vector_c64(x, flags) result(a)
    complex(c_float_complex), pointer, intent(in) :: x(:)
    integer, intent(in), optional :: flags
    complex(c_float_complex), pointer :: column(:, :)
    column(1:size(x, kind=c_int64_t), 1:1) => x
    a = matrix_c64(column, flags)
  end function

  type(tegula_array) function matrix_c128(x, flags) result(a)
    complex(c_double_complex), pointer, intent(in) :: x(:, :)
    integer, intent(in), optional :: flags
    type(c_ptr) :: at(3)
    at = c_null_ptr
    associate (i => lbound(x, 1), j => lbound(x, 2))
      if (size(x, kind=c_int64_t) > 0) at = [c_loc(x(i, j)), c_loc(x(min(i + 1, ubound(x, 1)), j)), &
                                             c_loc(x(i, min(j + 1, ubound(x, 2))))]
    end associate
    a = described(TEGULA_C128, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
  end function

  type(tegula_array) function vector_c128(x, flags) result(a)
    complex(c_double_complex), pointer, intent(in) :: x(:)
    integer, intent(in), optional :: flags
    complex(c_double_complex), pointer :: column(:, :)
    column(1:size(x, kind=c_int64_t), 1:1) => x
    a = matrix_c128(column, flags)
  end function

end module
