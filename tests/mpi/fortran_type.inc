! Each array form of yoke_mpi_wrap, for the type that fortran_suite.f90 implies for a, c and v.
    integer(c_int), intent(in) :: type
    allocatable :: a(:, :), c(:, :), va(:), vc(:)
    target :: a, c, va, vc
    asynchronous :: a, c, va, vc
    type(yoke_matrix) :: M(4)
    integer :: desc(9), rows, cols, lld, i

    rows = int(yoke_mpi_local_rows(grid, 7, 2, rsrc))
    cols = int(yoke_mpi_local_cols(grid, 7, 3, csrc))
    lld = rows + 2
    desc = [1, -1, 7, 7, 2, 3, rsrc, csrc, lld]
    allocate (a(lld, cols + 1), c(0:lld - 1, cols), va(lld*(cols - 1) + rows), vc(lld*cols))
    a = 1
    va = 2
    c = -1
    vc = -1
    M(1) = yoke_mpi_wrap(grid, a, desc)
    M(2) = yoke_mpi_wrap(grid, va, desc)
    M(3) = yoke_mpi_wrap(grid, 7, 7_int64, 2, 3, rsrc, int(csrc, int64), c(:rows - 1, :), lld)
    M(4) = yoke_mpi_wrap(grid, 7, 7, 2, 3, rsrc, csrc, vc, int(lld, int64))
    call check('the type comes from the array', all([(has_shape(M(i), type, 7, 7, 1), i=1, 4)]))
    call finish(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, M(1), M(2), 0, M(3)))
    call finish(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1, M(2), M(3), 0, M(4)))
    call yoke_unwrap(M)
    call check('a matrix has its share', all(abs(c(:rows - 1, :) - 14) < 1e-3))
    call check('its padding is left alone', all(abs(c(rows:, :) + 1) < 1e-3))
    call check('a vector has the same layout', &
               all(abs(reshape(vc, shape(c)) - merge(196, -1, abs(c) > 2)) < 1e-3))
