! Grids of ranks, and distributed matrices from sizes and addresses: yoke_mpi.h as it stands.
module yoke_impl_grids
    use, intrinsic :: iso_c_binding
    use yoke_impl_conversions
    use yoke_impl_handles
    implicit none
    private
    public :: yoke_mpi_grid_new, yoke_mpi_grid_status, yoke_mpi_grid_release
    public :: yoke_mpi_grid_row, yoke_mpi_grid_col, yoke_mpi_local_rows, yoke_mpi_local_cols
    public :: yoke_mpi_wrap, yoke_mpi_wrap_descriptor, yoke_mpi_wrap_pivots, yoke_mpi_invalid_matrix

    type, public :: yoke_mpi_grid
        type(c_ptr) :: handle = c_null_ptr
    end type

    ! shares.inc and typed_shares.inc add the forms that take arrays.
    interface yoke_mpi_wrap
        module procedure wrap_address
    end interface
    interface yoke_mpi_wrap_pivots
        module procedure pivots_address
    end interface

    abstract interface
        pure integer(c_int) function place_in_grid(grid) bind(C)
            import
            type(c_ptr), value :: grid
        end function
        pure integer(c_int64_t) function count_held(grid, length, block, first) bind(C)
            import
            type(c_ptr), value :: grid
            integer(c_int64_t), value :: length, block
            integer(c_int), value :: first
        end function
    end interface
    procedure(place_in_grid), bind(C, name='yoke_mpi_grid_row') :: c_grid_row
    procedure(place_in_grid), bind(C, name='yoke_mpi_grid_col') :: c_grid_col
    procedure(count_held), bind(C, name='yoke_mpi_local_rows') :: c_local_rows
    procedure(count_held), bind(C, name='yoke_mpi_local_cols') :: c_local_cols

    interface
        type(c_ptr) function c_grid_new(communicator, order, rows, cols) &
            bind(C, name='yoke_mpi_grid_from_fortran')
            import
            integer(c_int), value :: communicator, order, rows, cols
        end function
        integer(c_int) function c_grid_status(grid) bind(C, name='yoke_mpi_grid_status')
            import
            type(c_ptr), value :: grid
        end function
        subroutine c_grid_release(grid) bind(C, name='yoke_mpi_grid_release')
            import
            type(c_ptr), value :: grid
        end subroutine
        type(c_ptr) function c_wrap(grid, type, m, n, mb, nb, rsrc, csrc, data, lld) &
            bind(C, name='yoke_mpi_wrap')
            import
            type(c_ptr), value :: grid, data
            integer(c_int), value :: type, rsrc, csrc
            integer(c_int64_t), value :: m, n, mb, nb, lld
        end function
        type(c_ptr) function c_wrap_descriptor(grid, type, data, descriptor) &
            bind(C, name='yoke_mpi_wrap_descriptor')
            import
            type(c_ptr), value :: grid, data
            integer(c_int), value :: type
            integer(c_int), intent(in) :: descriptor(*)
        end function
        type(c_ptr) function c_wrap_pivots(A, type, ipiv) bind(C, name='yoke_mpi_wrap_pivots')
            import
            type(c_ptr), value :: A, ipiv
            integer(c_int), value :: type
        end function
        type(c_ptr) function c_invalid_matrix(grid, reason) bind(C, name='yoke_mpi_invalid_matrix')
            import
            type(c_ptr), value :: grid
            character(kind=c_char), intent(in) :: reason(*)
        end function
    end interface

contains

    ! A value that does not fit stays out of range, so that C refuses it.
    pure integer(c_int) function narrow(number)
        class(*), intent(in) :: number
        integer(c_int64_t), parameter :: MOST = huge(1_c_int)
        narrow = int(max(-MOST, min(whole(number), MOST)), c_int)
    end function

    type(yoke_mpi_grid) function yoke_mpi_grid_new(communicator, order, rows, cols) result(grid)
        integer(c_int), intent(in) :: communicator, order
        class(*), intent(in) :: rows, cols
        grid%handle = c_grid_new(communicator, order, narrow(rows), narrow(cols))
    end function

    subroutine yoke_mpi_grid_status(grid, status)
        type(yoke_mpi_grid), intent(in) :: grid
        integer, intent(out) :: status
        status = c_grid_status(grid%handle)
    end subroutine

    impure elemental subroutine yoke_mpi_grid_release(grid)
        type(yoke_mpi_grid), intent(in) :: grid
        call c_grid_release(grid%handle)
    end subroutine

    pure integer(c_int) function yoke_mpi_grid_row(grid)
        type(yoke_mpi_grid), intent(in) :: grid
        yoke_mpi_grid_row = c_grid_row(grid%handle)
    end function

    pure integer(c_int) function yoke_mpi_grid_col(grid)
        type(yoke_mpi_grid), intent(in) :: grid
        yoke_mpi_grid_col = c_grid_col(grid%handle)
    end function

    pure integer(c_int64_t) function yoke_mpi_local_rows(grid, m, mb, rsrc)
        type(yoke_mpi_grid), intent(in) :: grid
        class(*), intent(in) :: m, mb, rsrc
        yoke_mpi_local_rows = c_local_rows(grid%handle, whole(m), whole(mb), narrow(rsrc))
    end function

    pure integer(c_int64_t) function yoke_mpi_local_cols(grid, n, nb, csrc)
        type(yoke_mpi_grid), intent(in) :: grid
        class(*), intent(in) :: n, nb, csrc
        yoke_mpi_local_cols = c_local_cols(grid%handle, whole(n), whole(nb), narrow(csrc))
    end function

    type(yoke_matrix) function wrap_address(grid, type, m, n, mb, nb, rsrc, csrc, data, lld) &
        result(A)
        type(yoke_mpi_grid), intent(in) :: grid
        integer(c_int), intent(in) :: type
        class(*), intent(in) :: m, n, mb, nb, rsrc, csrc, lld
        type(c_ptr), intent(in), target :: data
        if (any([whole(m), whole(n), whole(mb), whole(nb), whole(rsrc), whole(csrc), whole(lld)] &
                == NOT_WHOLE)) then
            A = yoke_mpi_invalid_matrix(grid, NOT_INTEGERS)
        else
            A%handle = c_wrap(grid%handle, type, whole(m), whole(n), whole(mb), whole(nb), &
                              narrow(rsrc), narrow(csrc), data, whole(lld))
        end if
    end function

    type(yoke_matrix) function yoke_mpi_wrap_descriptor(grid, type, data, descriptor) result(A)
        type(yoke_mpi_grid), intent(in) :: grid
        integer(c_int), intent(in) :: type, descriptor(9)
        type(c_ptr), intent(in), target :: data
        A%handle = c_wrap_descriptor(grid%handle, type, data, descriptor)
    end function

    type(yoke_matrix) function pivots_address(A, type, ipiv) result(pivots)
        type(yoke_matrix), intent(in) :: A
        integer(c_int), intent(in) :: type
        type(c_ptr), intent(in), target :: ipiv
        pivots%handle = c_wrap_pivots(A%handle, type, ipiv)
    end function

    type(yoke_matrix) function yoke_mpi_invalid_matrix(grid, reason) result(A)
        type(yoke_mpi_grid), intent(in) :: grid
        character(*), intent(in) :: reason
        A%handle = c_invalid_matrix(grid%handle, c_string(reason))
    end function
end module yoke_impl_grids
