! Each operation against Fortran's own arithmetic. The numbers are complex, so that a symmetric
! routine cannot pass for a Hermitian one.
module test_operations
    use support
    implicit none
    private
    public :: operations

    integer, parameter :: N = 5
    complex(dp), parameter :: ALPHA = (2, -1), BETA = (0.5_dp, 3)
    complex(dp), target :: a(N, N), b(N, N), c(N, N), t(N)
    complex(dp) :: a0(N, N), b0(N, N), c0(N, N), eye(N, N), hermitian(N, N), triangle(N, N)
    logical :: lower(N, N)
    type(yoke_matrix) :: MA, MB, MC, tau

contains

    subroutine operations()
        integer :: i, j
        do concurrent(i=1:N, j=1:N)
            lower(i, j) = i >= j
            eye(i, j) = merge(1, 0, i == j)
            a0(i, j) = cmplx(sin(i + 3.0_dp*j*j), cos(2.0_dp*i*j + j), dp) + merge(4, 0, i == j)
            b0(i, j) = cmplx(i - j, i*j, dp)/4
            c0(i, j) = cmplx(i + 2*j, i - j, dp)
        end do
        a = adjoint(a0)
        hermitian = matmul(a0, a)
        triangle = merge(a0, 0*a0, lower)
        MA = yoke_wrap(a)
        MB = yoke_wrap(b)
        MC = yoke_wrap(c)
        tau = yoke_wrap(t)
        call products()
        call scalars()
        call cholesky()
        call lu()
        call qr()
        call spectra()
        call steps()
        call yoke_unwrap([MA, MB, MC, tau])
    end subroutine

    function adjoint(x)
        complex(dp), intent(in) :: x(N, N)
        complex(dp) :: adjoint(N, N)
        adjoint = conjg(transpose(x))
    end function

    subroutine reset(first)
        complex(dp), intent(in) :: first(N, N)
        a = first
        b = b0
        c = c0
    end subroutine

    subroutine same(name, found, expected)
        character(*), intent(in) :: name
        complex(dp), intent(in) :: found(:, :), expected(:, :)
        call check(name, all(near(found, expected)))
    end subroutine

    subroutine steps()
        type(yoke_matrix) :: factor, column
        integer :: status
        type(yoke_future) :: all_so_far
        call reset(a0)
        all_so_far = yoke_submitted()
        call yoke_wait(all_so_far, status) ! earlier tests have failed on purpose
        call yoke_release(all_so_far)
        factor = yoke_new(YOKE_CF64, 1, 1)
        call yoke_release(yoke_dot(MA, MB, factor))
        column = yoke_as_column(factor)
        call yoke_release(yoke_geadd_by(YOKE_NO_TRANS, ALPHA, column, MA, 1, B=MC))
        call yoke_release(yoke_hadamard_product(YOKE_TRANS, MC, MB, MC))
        call yoke_release(yoke_set_diagonal(2, beta=1, A=MC))
        call yoke_drop([column, factor])
        all_so_far = yoke_submitted()
        call yoke_wait(all_so_far)
        call yoke_release(all_so_far)
        call same('steps', c, (ALPHA*sum(conjg(a0)*b0)*a0 + c0)*transpose(b0) + 2*eye)
    end subroutine

    subroutine products()
        type(yoke_matrix) :: x
        call reset(a0)
        call finish(yoke_gemm(YOKE_CONJ_TRANS, YOKE_TRANS, ALPHA, MA, MB, BETA, MC))
        call same('gemm', c, ALPHA*matmul(adjoint(a0), transpose(b0)) + BETA*c0)
        call reset(a0)
        call finish(yoke_symm(YOKE_RIGHT, YOKE_LOWER, ALPHA, MA, MB, BETA, MC))
        call same('symm', c, ALPHA*matmul(b0, merge(a0, transpose(a0), lower)) + BETA*c0)
        call reset(hermitian)
        call finish(yoke_hemm(YOKE_LEFT, YOKE_UPPER, ALPHA, MA, MB, BETA, MC))
        call same('hemm', c, ALPHA*matmul(hermitian, b0) + BETA*c0)
        call reset(a0)
        call finish(yoke_syrk(YOKE_LOWER, YOKE_TRANS, ALPHA, MA, BETA, MC))
        call same('syrk', c, merge(ALPHA*matmul(transpose(a0), a0) + BETA*c0, c0, lower))
        call reset(a0)
        call finish(yoke_herk(YOKE_LOWER, YOKE_NO_TRANS, 2, MA, 3, MC))
        call same('herk', c, merge(2*hermitian + 3*c0, c0, lower))
        call reset(a0)
        call finish(yoke_syr2k(YOKE_LOWER, YOKE_NO_TRANS, ALPHA, MA, MB, BETA, MC))
        call same('syr2k', c, merge(ALPHA*(matmul(a0, transpose(b0)) + matmul(b0, transpose(a0))) &
                                    + BETA*c0, c0, lower))
        call reset(a0)
        call finish(yoke_her2k(YOKE_LOWER, YOKE_NO_TRANS, ALPHA, MA, MB, 3, MC))
        call same('her2k', c, merge(ALPHA*matmul(a0, adjoint(b0)) + &
                                    conjg(ALPHA)*matmul(b0, adjoint(a0)) + 3*c0, c0, lower))
        call reset(a0)
        call finish(yoke_trmm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, ALPHA, MA, MB))
        call same('trmm', b, ALPHA*matmul(triangle, b0))
        call reset(a0)
        call finish(yoke_trsm(YOKE_RIGHT, YOKE_LOWER, YOKE_TRANS, YOKE_NON_UNIT, ALPHA, MA, MB))
        call same('trsm', matmul(b, transpose(triangle)), ALPHA*b0)
        call reset(a0)
        call finish(yoke_geadd(YOKE_TRANS, ALPHA, MA, BETA, MB))
        call same('geadd', b, ALPHA*transpose(a0) + BETA*b0)
        call finish(yoke_lacpy(YOKE_LOWER, MA, MC))
        call same('lacpy', c, merge(a0, c0, lower))

        call reset(a0)
        t = 1
        x = yoke_wrap(b(2, :))
        call finish(yoke_gemv(YOKE_NO_TRANS, ALPHA, MA, x, BETA, tau))
        call check('gemv with a row', all(near(t, ALPHA*matmul(a0, b0(2, :)) + BETA)))
        call yoke_unwrap(x)
    end subroutine

    subroutine scalars()
        integer :: status
        call finish(yoke_laset(YOKE_ALL, 0.5_sp, (1.0_dp, 0.1_dp), MA))
        call same('real32 and complex64', a, 0.5_dp*(1 - eye) + (1.0_dp, 0.1_dp)*eye)
        call finish(yoke_laset(YOKE_ALL, (0.5_sp, 2.0_sp), -aimag(ALPHA)/10, MA))
        call same('complex32 and real64', a, (0.5_dp, 2.0_dp)*(1 - eye) + 0.1_dp*eye)
        call finish(yoke_laset(YOKE_ALL, -3_int32, 2_int64**40, MA))
        call same('integers', a, -3*(1 - eye) + 2.0_dp**40*eye)

        call reset(a0)
        call check_failure('a logical', yoke_geadd(YOKE_NO_TRANS, 1, MA, .true., MB), &
                           YOKE_INVALID_ARGUMENT, 'alpha and beta must be')
        call check_failure('a string', yoke_laset(YOKE_ALL, 'one', 1, MC), &
                           YOKE_INVALID_ARGUMENT, 'alpha and beta must be')
        call check('they touch nothing', all(near(b, b0)) .and. all(near(c, c0)))
        call yoke_unwrap(MC, status)
        call check('the output is marked', status == YOKE_INVALID_ARGUMENT)
        MC = yoke_wrap(c)
        call yoke_clear(MB)
    end subroutine

    subroutine cholesky()
        integer(int32), target :: iterations(1)
        type(yoke_matrix) :: refinements
        call reset(hermitian)
        call finish(yoke_potrf(YOKE_LOWER, MA))
        c = merge(a, 0*a, lower)
        call same('potrf', matmul(c, adjoint(c)), hermitian)
        call finish(yoke_potrs(YOKE_LOWER, MA, MB))
        call same('potrs', matmul(hermitian, b), b0)
        call finish(yoke_potri(YOKE_LOWER, MA))
        call same('potri', matmul(hermitian, merge(a, adjoint(a), lower)), eye)
        call reset(hermitian)
        call finish(yoke_posv(YOKE_UPPER, MA, MB))
        call same('posv', matmul(hermitian, b), b0)
        call reset(hermitian)
        iterations = -99
        refinements = yoke_wrap(iterations)
        call finish(yoke_posv_mixed(YOKE_FACTOR_IN_FP32, YOKE_LOWER, MA, MB, MC, refinements))
        call check('posv_mixed', all(near(matmul(hermitian, c), b0)) .and. iterations(1) > 0)
        call yoke_unwrap(refinements)
    end subroutine

    subroutine lu()
        integer, target :: swaps(N)
        type(yoke_matrix) :: pivots
        pivots = yoke_wrap(swaps)
        call reset(a0(N:1:-1, :))
        call finish(yoke_getrf(MA, pivots))
        call check('getrf', swaps(1) == N .and. near(a(1, 1), a0(1, 1)))
        call finish(yoke_getrs(YOKE_TRANS, MA, pivots, MB))
        call same('getrs', matmul(transpose(a0(N:1:-1, :)), b), b0)
        call finish(yoke_getri(MA, pivots))
        call same('getri', matmul(a0(N:1:-1, :), a), eye)
        call reset(a0)
        call finish(yoke_gesv(MA, pivots, MB))
        call same('gesv', matmul(a0, b), b0)
        call reset(hermitian)
        call finish(yoke_hesv(YOKE_UPPER, MA, pivots, MB))
        call same('hesv', matmul(hermitian, b), b0)
        call reset(a0)
        swaps = 0
        call finish(yoke_gelsy(MA, MB, pivots, 1e-6))
        call same('gelsy', matmul(a0, b), b0)
        call reset(a0)
        call finish(yoke_gesv_mixed(YOKE_FACTOR_IN_TF32, MA, pivots, MB, MC))
        call same('gesv_mixed', matmul(a0, c), b0)
        call reset(triangle)
        call finish(yoke_trtri(YOKE_LOWER, YOKE_NON_UNIT, MA))
        call same('trtri', matmul(a, triangle), eye)
        call reset(triangle)
        call finish(yoke_trtrs(YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, MA, MB))
        call same('trtrs', matmul(triangle, b), b0)
        call finish(yoke_lauum(YOKE_LOWER, MA))
        call same('lauum', merge(a, adjoint(a), lower), matmul(adjoint(triangle), triangle))
        call yoke_unwrap(pivots)
    end subroutine

    subroutine qr()
        complex(dp) :: r(N, N), reflectors(N, N)
        call reset(a0)
        call finish(yoke_geqrf(MA, tau))
        reflectors = a
        r = merge(a, 0*a, transpose(lower))
        call same('geqrf', matmul(adjoint(r), r), matmul(adjoint(a0), a0))
        c = r
        call finish(yoke_ormqr(YOKE_LEFT, YOKE_NO_TRANS, MA, tau, MC))
        call same('ormqr', c, a0)
        call finish(yoke_unmqr(YOKE_LEFT, YOKE_CONJ_TRANS, MA, tau, MC))
        call same('unmqr', c, r)
        call finish(yoke_orgqr(MA, tau))
        call same('orgqr', matmul(a, r), a0)
        a = reflectors
        call finish(yoke_ungqr(MA, tau))
        call same('ungqr', matmul(a, r), a0)
        call reset(a0)
        call finish(yoke_gels(YOKE_NO_TRANS, MA, MB))
        call same('gels', matmul(a0, b), b0)
    end subroutine

    subroutine subsets(all_values)
        real(dp), intent(in) :: all_values(N)
        real(dp), target :: values(2)
        integer, target :: found(1)
        type(yoke_matrix) :: W, counted
        W = yoke_wrap(values)
        counted = yoke_wrap(found)
        call reset(hermitian)
        call finish(yoke_heevx(YOKE_LOWER, MA, yoke_subset(first=1), W))
        call check('heevx', all(near(values, all_values(2:3))))
        call reset(hermitian)
        b = 2*eye
        call finish(yoke_hegvx(1, YOKE_FACTORED, YOKE_LOWER, MA, MB, &
                               yoke_subset(by_value=.true., above=sum(all_values(1:2))/8, up_to=huge(1.0_dp)), &
                               W, found=counted))
        call check('hegvx', found(1) == N - 1 .and. all(near(4*values, all_values(2:3))))
        call yoke_unwrap(W)
        call yoke_unwrap(counted)
    end subroutine

    subroutine spectra()
        real(dp), target :: values(N), symmetric(N, N)
        real(dp) :: singular(N)
        type(yoke_matrix) :: W, S, first
        W = yoke_wrap(values)
        call reset(hermitian)
        call finish(yoke_heev(YOKE_VECTORS, YOKE_LOWER, MA, W))
        call same('heev', matmul(hermitian, a), a*spread(values, 1, N))
        singular = sqrt(values(N:1:-1))
        call subsets(values)
        symmetric = real(hermitian)
        S = yoke_wrap(symmetric)
        call finish(yoke_syev(YOKE_VECTORS, YOKE_UPPER, S, W))
        call check('syev', all(near(matmul(symmetric*spread(values, 1, N), transpose(symmetric)), &
                                    real(hermitian))))
        call reset(hermitian)
        b = hermitian
        call finish(yoke_hegv(2, YOKE_VECTORS, YOKE_LOWER, MA, MB, W))
        call same('hegv', matmul(hermitian, matmul(hermitian, a)), a*spread(values, 1, N))
        a = hermitian
        call finish(yoke_hegst(1, YOKE_LOWER, MA, MB))
        call same('hegst', merge(a, adjoint(a), lower), eye)
        call reset(a0)
        call finish(yoke_geev(YOKE_NO_VECTORS, YOKE_VECTORS, MA, tau, VR=MC))
        call same('geev', matmul(a0, c), c*spread(t, 1, N))
        call reset(a0)
        call finish(yoke_gesvd(YOKE_VECTORS, YOKE_ALL_VECTORS, MA, W, MB, MC))
        call same('gesvd', matmul(b*spread(values, 1, N), c), a0)
        call reset(a0)
        values = 0
        call finish(yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, MA, W))
        call check('gesvd without vectors', all(near(values, singular)))
        call reset(a0)
        first = yoke_view(W, 1, 1, 1, 1)
        call finish(yoke_lange(YOKE_INF_NORM, MA, first))
        call check('lange', near(values(1), maxval(sum(abs(a0), 2))))
        call yoke_unwrap([first, W, S])
    end subroutine
end module
