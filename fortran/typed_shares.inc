! yoke_mpi_wrap, for an `array` of the type that yoke_mpi.f90 implies. See typed.inc for the
! attributes.
    private
    public :: yoke_mpi_wrap

    interface yoke_mpi_wrap
        module procedure described_1, described_2, sized_1, sized_2
    end interface

contains

    type(yoke_matrix) function described_1(grid, array, descriptor)
        type(yoke_mpi_grid), intent(in) :: grid
        pointer :: array(:)
        asynchronous :: array
        intent(in) :: array
        integer(c_int), intent(in) :: descriptor(9)
        described_1 = wrap_described(grid, ELEMENT, yoke_item_of(array), 1, descriptor)
    end function

    type(yoke_matrix) function described_2(grid, array, descriptor)
        type(yoke_mpi_grid), intent(in) :: grid
        pointer :: array(:, :)
        asynchronous :: array
        intent(in) :: array
        integer(c_int), intent(in) :: descriptor(9)
        described_2 = wrap_described(grid, ELEMENT, yoke_item_of(array), 2, descriptor)
    end function

    type(yoke_matrix) function sized_1(grid, m, n, mb, nb, rsrc, csrc, array, lld)
        type(yoke_mpi_grid), intent(in) :: grid
        class(*), intent(in) :: m, n, mb, nb, rsrc, csrc, lld
        pointer :: array(:)
        asynchronous :: array
        intent(in) :: array
        sized_1 = wrap_share(grid, ELEMENT, m, n, mb, nb, rsrc, csrc, yoke_item_of(array), 1, lld)
    end function

    type(yoke_matrix) function sized_2(grid, m, n, mb, nb, rsrc, csrc, array, lld)
        type(yoke_mpi_grid), intent(in) :: grid
        class(*), intent(in) :: m, n, mb, nb, rsrc, csrc, lld
        pointer :: array(:, :)
        asynchronous :: array
        intent(in) :: array
        sized_2 = wrap_share(grid, ELEMENT, m, n, mb, nb, rsrc, csrc, yoke_item_of(array), 2, lld)
    end function
