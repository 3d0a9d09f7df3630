! A rank's share of a matrix, from an array of any type: whether the array can hold it.
!
! Every path makes exactly one of C's wraps, since the ranks match their matrices by counting them.
module yoke_impl_shares
    use, intrinsic :: iso_c_binding
    use yoke, only: yoke_item, yoke_item_of, yoke_matrix
    use yoke_impl_constants
    use yoke_impl_conversions, only: NOT_WHOLE, c_string, whole
    use yoke_impl_grids
    use yoke_impl_sections, only: address_of, describe_columns
    implicit none
    public

    interface yoke_mpi_wrap_pivots
        module procedure pivots_32, pivots_64
    end interface

    interface
        type(c_ptr) function c_wrap_checked_pivots(A, type, ipiv, length, complaint) &
            bind(C, name='yoke_private_wrap_pivots')
            import
            type(c_ptr), value :: A, ipiv
            integer(c_int), value :: type
            integer(c_int64_t), value :: length
            character(kind=c_char), intent(in) :: complaint(*)
        end function
    end interface

contains

    ! `rank` is the array's. If this MPI rank holds nothing, any array will do, or none.
    type(yoke_matrix) function wrap_share(grid, type, m, n, mb, nb, rsrc, csrc, section, rank, &
                                          lld) result(A)
        type(yoke_mpi_grid), intent(in) :: grid
        integer(c_int), intent(in) :: type
        class(*), intent(in) :: m, n, mb, nb, rsrc, csrc, lld
        type(yoke_item), intent(in), target :: section
        integer, intent(in) :: rank
        integer(c_int64_t) :: share(2)
        character(200) :: reason
        share = [yoke_mpi_local_rows(grid, m, mb, rsrc), yoke_mpi_local_cols(grid, n, nb, csrc)]
        reason = ''
        if (all(share > 0) .and. whole(lld) /= NOT_WHOLE) &
            call check_share(section, rank, share, whole(lld), reason)
        if (reason == '') then
            A = yoke_mpi_wrap(grid, type, m, n, mb, nb, rsrc, csrc, address_of(section), lld)
        else
            A = yoke_mpi_invalid_matrix(grid, reason)
        end if
    end function

    subroutine check_share(section, rank, share, lld, reason)
        type(yoke_item), intent(in) :: section
        integer, intent(in) :: rank
        integer(c_int64_t), intent(in) :: share(2), lld
        character(*), intent(out) :: reason
        integer(c_int64_t) :: extents(2), ld
        call describe_columns(section, extents, ld, reason)
        if (reason /= '') return
        if (rank == 1) then
            if (extents(1) < share(1) .or. &
                (extents(1) - share(1))/max(lld, 1_c_int64_t) < share(2) - 1) &
                write (reason, '(4(a, i0))') 'the array has ', extents(1), &
                " elements, too few for this rank's ", share(1), ' x ', share(2), ' with lld ', lld
        else if (any(extents < share)) then
            write (reason, '(4(a, i0))') 'the array is ', extents(1), ' x ', extents(2), &
                ', but this rank holds ', share(1), ' x ', share(2)
        else if (ld /= 0 .and. ld /= lld) then
            write (reason, '(2(a, i0))') "the array's leading dimension is ", ld, &
                ', but lld is ', lld
        end if
    end subroutine

    type(yoke_matrix) function wrap_described(grid, type, section, rank, descriptor) result(A)
        type(yoke_mpi_grid), intent(in) :: grid
        integer(c_int), intent(in) :: type, descriptor(9)
        type(yoke_item), intent(in), target :: section
        integer, intent(in) :: rank
        integer, parameter :: DTYPE = 1, M = 3, N = 4, MB = 5, NB = 6, RSRC = 7, CSRC = 8, LLD = 9
        integer, parameter :: DENSE = 1
        associate (d => descriptor)
            if (d(DTYPE) == DENSE) then
                A = wrap_share(grid, type, d(M), d(N), d(MB), d(NB), d(RSRC), d(CSRC), section, &
                               rank, d(LLD))
            else ! C says what is wrong
                A = yoke_mpi_wrap_descriptor(grid, type, c_null_ptr, d)
            end if
        end associate
    end function

    ! Only C can tell how many pivots this rank holds.
    type(yoke_matrix) function wrap_pivots(A, type, section) result(pivots)
        type(yoke_matrix), intent(in) :: A
        integer(c_int), intent(in) :: type
        type(yoke_item), intent(in), target :: section
        integer(c_int64_t) :: extents(2), ld
        character(200) :: fault
        call describe_columns(section, extents, ld, fault)
        if (fault /= '') extents = 0
        pivots%handle = c_wrap_checked_pivots(A%handle, type, address_of(section), extents(1), &
                                              c_string(fault))
    end function

    type(yoke_matrix) function pivots_32(A, ipiv)
        type(yoke_matrix), intent(in) :: A
        integer(c_int32_t), pointer, asynchronous, intent(in) :: ipiv(:)
        pivots_32 = wrap_pivots(A, YOKE_I32, yoke_item_of(ipiv))
    end function

    type(yoke_matrix) function pivots_64(A, ipiv)
        type(yoke_matrix), intent(in) :: A
        integer(c_int64_t), pointer, asynchronous, intent(in) :: ipiv(:)
        pivots_64 = wrap_pivots(A, YOKE_I64, yoke_item_of(ipiv))
    end function
end module yoke_impl_shares
