! Solves A x = b on the arrays and descriptors that pdgesv would take, on any number of ranks.
!
!     mpifort cluster_fortran.f90 $(pkg-config --cflags --libs yoke-mpi-fortran)
!     mpirun -np 4 ./a.out
program cluster_fortran
    use mpi_f08
    use yoke_mpi
    implicit none
    integer, parameter :: n = 500, nb = 128
    double precision, allocatable, target, asynchronous :: a(:, :), b(:)
    integer, allocatable, target, asynchronous :: ipiv(:)
    type(yoke_mpi_grid) :: grid
    type(yoke_matrix) :: MA, MB, pivots
    type(yoke_future) :: solved
    integer :: level, rank, ranks, status, desca(9), descb(9), i, j
    logical :: right

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, level)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    ! One row of ranks: each has whole columns of A, and the first has b. The solution is 1, 2, 3...
    grid = yoke_mpi_grid_new(MPI_COMM_WORLD%MPI_VAL, YOKE_ROW_MAJOR, 1, ranks)
    desca = [1, 0, n, n, nb, nb, 0, 0, n]
    descb = [1, 0, n, 1, nb, nb, 0, 0, n]
    allocate (a(n, yoke_mpi_local_cols(grid, n, nb, 0)), b(n), ipiv(n + nb))
    do j = 1, size(a, 2)
        a(:, j) = [(element(i, ((j - 1)/nb*ranks + rank)*nb + mod(j - 1, nb) + 1), i=1, n)]
    end do
    b(:) = [(sum([(element(i, j)*j, j=1, n)]), i=1, n)]

    MA = yoke_mpi_wrap(grid, a, desca)
    MB = yoke_mpi_wrap(grid, b, descb)
    pivots = yoke_mpi_wrap_pivots(MA, ipiv)
    solved = yoke_gesv(MA, pivots, MB)
    ! The program is free here, and may send its own messages.
    call yoke_wait(solved, status)
    if (status /= YOKE_OK) error stop yoke_message(solved)
    call yoke_release(solved)
    call yoke_unwrap([MA, MB, pivots])
    call yoke_mpi_grid_release(grid)
    call MPI_Finalize()

    if (rank == 0) then
        right = all(abs(b - [(i, i=1, n)]) < 1d-9)
        print '(2(a, i0), 3a)', 'n = ', n, ' on 1 x ', ranks, ' ranks (', &
            merge('right', 'WRONG', right), ')'
        if (.not. right) error stop
    end if

contains

    ! The large ones are on the antidiagonal, so A needs pivoting.
    pure double precision function element(i, j)
        integer, intent(in) :: i, j
        element = 1d0/(1 + abs(i - j)) + merge(100, 0, i + j == n + 1)
    end function
end program
