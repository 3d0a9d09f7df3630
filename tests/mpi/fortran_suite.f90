! Tests the module yoke_mpi, on two ranks.
module distributed_tests
    use mpi
    use support
    use yoke_mpi

    type(yoke_mpi_grid) :: grid
    integer :: rank, rsrc, csrc

contains

    subroutine test_f32(type)
        implicit real(sp) (a, c, v)
        include 'fortran_type.inc'
    end subroutine

    subroutine test_f64(type)
        implicit real(dp) (a, c, v)
        include 'fortran_type.inc'
    end subroutine

    subroutine test_cf32(type)
        implicit complex(sp) (a, c, v)
        include 'fortran_type.inc'
    end subroutine

    subroutine test_cf64(type)
        implicit complex(dp) (a, c, v)
        include 'fortran_type.inc'
    end subroutine

    subroutine test_types(rows, cols)
        integer, intent(in) :: rows, cols
        grid = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_COL_MAJOR, rows, cols)
        rsrc = rows - 1
        csrc = cols - 1
        call test_f32(YOKE_F32)
        call test_f64(YOKE_F64)
        call test_cf32(YOKE_CF32)
        call test_cf64(YOKE_CF64)
        call yoke_mpi_grid_release(grid)
    end subroutine

    subroutine test_grids()
        type(yoke_mpi_grid) :: tall, wide, alone, bad(3)
        integer :: status
        tall = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, 2, 1_int64)
        wide = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_COL_MAJOR, 1, 2)
        alone = yoke_mpi_grid_new(MPI_COMM_SELF, YOKE_ROW_MAJOR, 1, 1)
        call yoke_mpi_grid_status(tall, status)
        call check('a good grid', status == YOKE_OK)
        call check('places count from 0', &
                   all([yoke_mpi_grid_row(tall), yoke_mpi_grid_col(tall), yoke_mpi_grid_row(wide), &
                        yoke_mpi_grid_col(wide), yoke_mpi_grid_row(alone)] &
                       == [rank, 0, 0, rank, 0]))
        call check('rsrc and csrc count from 0', &
                   all([yoke_mpi_local_rows(tall, 7, 2, 0), &
                        yoke_mpi_local_cols(wide, 7_int64, 2, 1)] == [4 - rank, 3 + rank]))
        call check('bad arguments hold nothing', &
                   all([yoke_mpi_local_rows(tall, 7.0, 2, 0), &
                        yoke_mpi_local_cols(wide, 7, 2, 2_int64**32)] == 0))

        bad(1) = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, 3, 1)
        call check_grid(bad(1), 'the grid is 3 x 1, but the communicator has 2 ranks')
        bad(2) = yoke_mpi_grid_new(MPI_COMM_NULL, YOKE_ROW_MAJOR, 2, 1)
        call check_grid(bad(2), 'MPI_COMM_NULL')
        bad(3) = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, 2_int64**32 + 2, 1)
        call check_grid(bad(3), 'the communicator has 2 ranks')
        call check_grid(yoke_mpi_grid(), 'the grid is NULL')
        call yoke_mpi_grid_release([tall, wide, alone, bad, yoke_mpi_grid()])
    end subroutine

    subroutine check_grid(bad, words)
        type(yoke_mpi_grid), intent(in) :: bad
        character(*), intent(in) :: words
        real(dp), target, asynchronous :: a(1, 1)
        integer :: status
        call yoke_mpi_grid_status(bad, status)
        call check('a bad grid: '//yoke_last_message(), &
                   all([status == YOKE_INVALID_ARGUMENT, index(yoke_last_message(), words) > 0, &
                        yoke_mpi_grid_row(bad) == -1]))
        call check_fails(yoke_mpi_wrap(bad, a, [1, 0, 4, 4, 2, 2, 0, 0, 2]), words)
    end subroutine

    ! Unwraps A.
    subroutine check_fails(A, words)
        type(yoke_matrix), intent(in) :: A
        character(*), intent(in) :: words
        call check_failure(words, yoke_potrf(YOKE_LOWER, A), YOKE_INVALID_ARGUMENT, words)
        call yoke_unwrap(A)
    end subroutine

    ! From here on the grid is 2 x 1. A is twice the exchange matrix of order 4, in blocks of 2.
    subroutine test_pivots()
        real(dp), target, asynchronous :: a(2, 4), b(2)
        integer(int32), target, asynchronous :: narrow(4)
        integer(int64), target, asynchronous :: wide(2)
        type(yoke_matrix) :: MA, MB, P
        integer :: form, expected(2)
        expected = merge([4, 3], [3, 4], rank == 0)
        do form = 1, 3
            a = 0
            a(1, 4 - 2*rank) = 2
            a(2, 3 - 2*rank) = 2
            b = [8, 6] - 4*rank
            narrow = 0
            wide = 0
            MA = yoke_mpi_wrap_descriptor(grid, YOKE_F64, c_loc(a), [1, 0, 4, 4, 2, 2, 0, 0, 2])
            MB = yoke_mpi_wrap(grid, YOKE_F64, 4, 1, 2, 2, 0, 0, c_loc(b), 2)
            if (form == 1) P = yoke_mpi_wrap_pivots(MA, narrow)
            if (form == 2) P = yoke_mpi_wrap_pivots(MA, wide)
            if (form == 3) P = yoke_mpi_wrap_pivots(MA, YOKE_I32, c_loc(narrow))
            call finish(yoke_gesv(MA, P, MB))
            call yoke_unwrap([MA, MB, P])
            call check('the solution', all(near(b, [1.0_dp, 2.0_dp] + 2*rank)))
            call check('the pivots', all(narrow(:2) + wide == expected))
        end do

        MA = yoke_mpi_wrap(grid, a, [1, 0, 4, 4, 2, 2, 0, 0, 2])
        P = yoke_mpi_wrap_pivots(MA, narrow(::1 + rank))
        call check_failure('pivots with gaps', yoke_getrf(MA, P), YOKE_INVALID_ARGUMENT, 'contiguous')
        call yoke_unwrap(P)
        call yoke_clear(MA)
        P = yoke_mpi_wrap_pivots(MA, narrow(:2 - rank))
        call check_failure('too few pivots', yoke_getrf(MA, P), YOKE_INVALID_ARGUMENT, &
                           'ipiv has 1 entries, but this rank holds 2')
        call yoke_unwrap([MA, P])
    end subroutine

    ! Only rank 1 is at fault in each, and both must fail.
    subroutine test_refusals()
        type :: pair
            real(dp) :: x, y
        end type
        integer, parameter :: desc(9) = [1, 0, 4, 4, 2, 2, 0, 0, 2]
        real(dp), target, asynchronous :: a(2, 4), tall(4, 4), v(16)
        real(dp), allocatable, target, asynchronous :: missing(:, :)
        type(pair), target, asynchronous :: pairs(8)
        a = 0
        call check_fails(yoke_mpi_wrap(grid, a(:, :4 - rank), desc), &
                         'the array is 2 x 3, but this rank holds 2 x 4')
        call check_fails(yoke_mpi_wrap(grid, a(:2 - rank, :), desc), 'the array is 1 x 4')
        call check_fails(yoke_mpi_wrap(grid, v(:8 - rank), desc), &
                         "the array has 7 elements, too few for this rank's 2 x 4 with lld 2")
        call check_fails(yoke_mpi_wrap(grid, v(:8 - 8*rank), desc), 'the array has 0 elements')
        call check_fails(yoke_mpi_wrap(grid, 4, 4, 2, 2, 0, 0, v, 2 + rank*2_int64**62), 'too few')
        call check_fails(yoke_mpi_wrap(grid, 4, 4, 2, 2, 0, 0, tall, 4 - 2*rank), &
                         "the array's leading dimension is 4, but lld is 2")
        call check_fails(yoke_mpi_wrap(grid, 4, 4, 2, 2, 0, 0, v, 2 - rank), 'lld is 1, but')
        call check_fails(yoke_mpi_wrap(grid, 4, 4, 2, 2, 0, 0, tall(::1 + rank, :), 4), &
                         'not contiguous')
        call check_fails(yoke_mpi_wrap(grid, v(::1 + rank), desc), 'not contiguous')
        call check_fails(yoke_mpi_wrap(grid, v(8:16 - 15*rank:1 - 2*rank), desc), 'negative stride')
        call check_fails(yoke_mpi_wrap(grid, a, [1 + 500*rank, desc(2:)]), 'first entry is not 1')
        call check_fails(yoke_mpi_wrap(grid, 4, 4, 2, 2, rank*2_int64**32, 0, a, 2), 'rsrc is')
        if (rank == 0) then
            call check_fails(yoke_mpi_wrap(grid, a, desc), 'neither allocated')
            call check_fails(yoke_mpi_wrap(grid, a, desc), 'the array')
            call check_fails(yoke_mpi_wrap(grid, a, desc), 'must be integers')
            call check_fails(yoke_mpi_wrap(grid, a, desc), 'must be integers')
            call check_fails(yoke_mpi_wrap(grid, a, desc), 'my reason')
        else
            call check_fails(yoke_mpi_wrap(grid, missing, desc), 'neither allocated')
            call check_fails(yoke_mpi_wrap(grid, pairs%y, desc), 'the array')
            call check_fails(yoke_mpi_wrap(grid, 4.0, 4, 2, 2, 0, 0, a, 2), 'must be integers')
            call check_fails(yoke_mpi_wrap(grid, 4, 4, 2, 2, 0, 0, a, 2.0), 'must be integers')
            call check_fails(yoke_mpi_invalid_matrix(grid, 'my reason  '), 'my reason')
        end if
    end subroutine

    ! It comes after the refusals, so it also shows that each of them counted as one wrap.
    subroutine test_a_rank_that_holds_nothing()
        real(dp), allocatable, target, asynchronous :: a(:, :)
        integer, allocatable, target, asynchronous :: ipiv(:)
        type(yoke_matrix) :: MA, P
        if (rank == 1) then
            a = reshape([1, 2, 4, 4], [2, 2])
            ipiv = [0, 0]
        end if
        MA = yoke_mpi_wrap(grid, a, [1, 0, 2, 2, 2, 2, 1, 0, 1 + rank])
        P = yoke_mpi_wrap_pivots(MA, ipiv)
        call finish(yoke_getrf(MA, P))
        call yoke_unwrap([MA, P])
        if (rank == 1) call check('one rank has it all', all([near(a(2, 2), 2.0_dp), ipiv == 2]))
    end subroutine
end module

program fortran_suite
    use distributed_tests
    implicit none
    integer :: level, error

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, level, error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call test_grids()
    call test_types(2, 1)
    call test_types(1, 2)
    grid = yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, 2, 1)
    call test_pivots()
    call test_refusals()
    call test_a_rank_that_holds_nothing()
    call yoke_mpi_grid_release(grid)
    call MPI_Finalize(error)
    print '(2(i0, a))', passed, ' checks hold, and ', failed, ' do not'
    if (failed > 0) error stop
end program
