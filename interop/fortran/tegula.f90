! The Fortran interface, over that of C. <tegula/tegula.h> has the contracts; places count from one here.
module tegula
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: tegula_create, tegula_destroy, tegula_message, tegula_local, tegula_block_cyclic
  public :: tegula_solve, tegula_qr, tegula_eigh, tegula_svd

  integer, parameter, public :: TEGULA_OK = 0, TEGULA_INVALID_ARGUMENT = 1, TEGULA_SINGULAR = 2, &
                                TEGULA_NOT_POSITIVE_DEFINITE = 3, TEGULA_NUMERICAL_ERROR = 4, TEGULA_RESOURCE_ERROR = 5
  integer, parameter, public :: TEGULA_OVERWRITE = 2, TEGULA_COLUMN_MAJOR_GRID = 4, TEGULA_UPPER = 8

  type, public :: tegula_context
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, bind(c), public :: tegula_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: rows = 0, cols = 0, ld = 0, block_rows = 0, block_cols = 0
    integer(c_int) :: type = 0, flags = 0, grid_rows = 0, grid_cols = 0, source_row = 0, source_col = 0
    integer(c_int64_t) :: reserved(4) = 0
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

    integer(c_int) function c_solve(context, a, b, x, rank, rcond) bind(c, name='tegula_solve')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a, b, x
      integer(c_int64_t), intent(out) :: rank
      real(c_double), intent(out), optional :: rcond
    end function

    integer(c_int) function c_qr(context, a, q, r) bind(c, name='tegula_qr')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a
      type(tegula_array), intent(in), optional :: q, r
    end function

    integer(c_int) function c_eigh(context, a, b, first, values, vectors) bind(c, name='tegula_eigh')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a, values
      type(tegula_array), intent(in), optional :: b, vectors
      integer(c_int64_t), value :: first
    end function

    integer(c_int) function c_svd(context, a, values, u, vh) bind(c, name='tegula_svd')
      import
      type(c_ptr), value :: context
      type(tegula_array), intent(in) :: a, values
      type(tegula_array), intent(in), optional :: u, vh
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

  function tegula_message() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_message(), letters, [c_length(c_message())])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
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
  end subroutine

  subroutine tegula_destroy(context)
    type(tegula_context), intent(inout) :: context
    call c_destroy(context%handle)
    context%handle = c_null_ptr
  end subroutine

  subroutine tegula_solve(context, a, b, x, rank, rcond, status)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, b, x
    integer, intent(out), optional :: rank, status
    real(c_double), intent(out), optional :: rcond
    integer(c_int64_t) :: found
    found = 0
    call finish(c_solve(context%handle, a, b, x, found, rcond), status)
    if (present(rank)) rank = int(found)
  end subroutine

  subroutine tegula_qr(context, a, q, r, status)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a
    type(tegula_array), intent(in), optional :: q, r
    integer, intent(out), optional :: status
    call finish(c_qr(context%handle, a, q, r), status)
  end subroutine

  subroutine tegula_eigh(context, a, values, vectors, b, first, status)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, values
    type(tegula_array), intent(in), optional :: vectors, b
    integer, intent(in), optional :: first
    integer, intent(out), optional :: status
    call finish(c_eigh(context%handle, a, b, given(first, 1) - 1_c_int64_t, values, vectors), status)
  end subroutine

  subroutine tegula_svd(context, a, values, u, vh, status)
    type(tegula_context), intent(in) :: context
    type(tegula_array), intent(in) :: a, values
    type(tegula_array), intent(in), optional :: u, vh
    integer, intent(out), optional :: status
    call finish(c_svd(context%handle, a, values, u, vh), status)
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
    a = described(1, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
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
    a = described(2, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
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
    a = described(3, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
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
    a = described(4, storage_size(x), shape(x, c_int64_t), at(1), at(2), at(3), flags)
  end function

  type(tegula_array) function vector_c128(x, flags) result(a)
    complex(c_double_complex), pointer, intent(in) :: x(:)
    integer, intent(in), optional :: flags
    complex(c_double_complex), pointer :: column(:, :)
    column(1:size(x, kind=c_int64_t), 1:1) => x
    a = matrix_c128(column, flags)
  end function

end module
