! The operations that take scalars: products, triangular solves, fills, sums and any with an rcond.
module yoke_impl_blas
    use, intrinsic :: iso_c_binding
    use yoke_impl_constants, only: YOKE_ALL
    use yoke_impl_conversions
    use yoke_impl_handles
    use yoke_impl_lapack, only: handle_or_null, yoke_lacpy
    use yoke_impl_matrices, only: yoke_invalid_matrix, yoke_unwrap
    implicit none
    private
    ! BEGIN GENERATED with_scalars, by Yoke's scripts/generate
    public :: yoke_gemm, yoke_symm, yoke_hemm, yoke_syrk, yoke_herk, yoke_syr2k, yoke_her2k, &
            yoke_trmm, yoke_trsm, yoke_gemv, yoke_spmm, yoke_gelsd, yoke_gelss, yoke_gelsy, &
            yoke_laset, yoke_geadd, yoke_scal, yoke_ger, yoke_set_diagonal, yoke_gemm_by, &
            yoke_gemv_by, yoke_geadd_by, yoke_ger_by

    interface
        type(c_ptr) function c_gemm(transa, transb, alpha, A, B, beta, C) &
                bind(C, name='yoke_gemm')
            import
            integer(c_int), value :: transa, transb
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_symm(side, uplo, alpha, A, B, beta, C) &
                bind(C, name='yoke_symm')
            import
            integer(c_int), value :: side, uplo
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_hemm(side, uplo, alpha, A, B, beta, C) &
                bind(C, name='yoke_hemm')
            import
            integer(c_int), value :: side, uplo
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_syrk(uplo, trans, alpha, A, beta, C) &
                bind(C, name='yoke_syrk')
            import
            integer(c_int), value :: uplo, trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, C
        end function
        type(c_ptr) function c_herk(uplo, trans, alpha, A, beta, C) &
                bind(C, name='yoke_herk')
            import
            integer(c_int), value :: uplo, trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, C
        end function
        type(c_ptr) function c_syr2k(uplo, trans, alpha, A, B, beta, C) &
                bind(C, name='yoke_syr2k')
            import
            integer(c_int), value :: uplo, trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_her2k(uplo, trans, alpha, A, B, beta, C) &
                bind(C, name='yoke_her2k')
            import
            integer(c_int), value :: uplo, trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_trmm(side, uplo, trans, diag, alpha, A, B) &
                bind(C, name='yoke_trmm')
            import
            integer(c_int), value :: side, uplo, trans, diag
            complex(c_double_complex), value :: alpha
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_trsm(side, uplo, trans, diag, alpha, A, B) &
                bind(C, name='yoke_trsm')
            import
            integer(c_int), value :: side, uplo, trans, diag
            complex(c_double_complex), value :: alpha
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_gemv(trans, alpha, A, x, beta, y) &
                bind(C, name='yoke_gemv')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, x, y
        end function
        type(c_ptr) function c_spmm(trans, alpha, A, B, beta, C) &
                bind(C, name='yoke_spmm')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_gelsd(A, B, S, rcond, rank) &
                bind(C, name='yoke_gelsd')
            import
            complex(c_double_complex), value :: rcond
            type(c_ptr), value :: A, B, S, rank
        end function
        type(c_ptr) function c_gelss(A, B, S, rcond, rank) &
                bind(C, name='yoke_gelss')
            import
            complex(c_double_complex), value :: rcond
            type(c_ptr), value :: A, B, S, rank
        end function
        type(c_ptr) function c_gelsy(A, B, columns, rcond, rank) &
                bind(C, name='yoke_gelsy')
            import
            complex(c_double_complex), value :: rcond
            type(c_ptr), value :: A, B, columns, rank
        end function
        type(c_ptr) function c_laset(uplo, alpha, beta, A) &
                bind(C, name='yoke_laset')
            import
            integer(c_int), value :: uplo
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_geadd(trans, alpha, A, beta, B) &
                bind(C, name='yoke_geadd')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_scal(alpha, A) &
                bind(C, name='yoke_scal')
            import
            complex(c_double_complex), value :: alpha
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_ger(trans, alpha, x, y, A) &
                bind(C, name='yoke_ger')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha
            type(c_ptr), value :: x, y, A
        end function
        type(c_ptr) function c_set_diagonal(alpha, x, beta, A) &
                bind(C, name='yoke_set_diagonal')
            import
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: x, A
        end function
        type(c_ptr) function c_gemm_by(transa, transb, alpha, alpha_factor, A, B, beta, &
                beta_factor, C) &
                bind(C, name='yoke_gemm_by')
            import
            integer(c_int), value :: transa, transb
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: alpha_factor, A, B, beta_factor, C
        end function
        type(c_ptr) function c_gemv_by(trans, alpha, alpha_factor, A, x, beta, beta_factor, y) &
                bind(C, name='yoke_gemv_by')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: alpha_factor, A, x, beta_factor, y
        end function
        type(c_ptr) function c_geadd_by(trans, alpha, alpha_factor, A, beta, beta_factor, B) &
                bind(C, name='yoke_geadd_by')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha, beta
            type(c_ptr), value :: alpha_factor, A, beta_factor, B
        end function
        type(c_ptr) function c_ger_by(trans, alpha, alpha_factor, x, y, A) &
                bind(C, name='yoke_ger_by')
            import
            integer(c_int), value :: trans
            complex(c_double_complex), value :: alpha
            type(c_ptr), value :: alpha_factor, x, y, A
        end function
    end interface

contains

    type(yoke_future) function yoke_gemm(transa, transb, alpha, A, B, beta, C) result(future)
        integer(c_int), intent(in) :: transa, transb
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_gemm(transa, transb, scalar(alpha), input, B%handle, scalar(beta), &
                C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_symm(side, uplo, alpha, A, B, beta, C) result(future)
        integer(c_int), intent(in) :: side, uplo
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_symm(side, uplo, scalar(alpha), input, B%handle, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_hemm(side, uplo, alpha, A, B, beta, C) result(future)
        integer(c_int), intent(in) :: side, uplo
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_hemm(side, uplo, scalar(alpha), input, B%handle, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_syrk(uplo, trans, alpha, A, beta, C) result(future)
        integer(c_int), intent(in) :: uplo, trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_syrk(uplo, trans, scalar(alpha), input, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_herk(uplo, trans, alpha, A, beta, C) result(future)
        integer(c_int), intent(in) :: uplo, trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_herk(uplo, trans, scalar(alpha), input, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_syr2k(uplo, trans, alpha, A, B, beta, C) result(future)
        integer(c_int), intent(in) :: uplo, trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_syr2k(uplo, trans, scalar(alpha), input, B%handle, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_her2k(uplo, trans, alpha, A, B, beta, C) result(future)
        integer(c_int), intent(in) :: uplo, trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_her2k(uplo, trans, scalar(alpha), input, B%handle, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_trmm(side, uplo, trans, diag, alpha, A, B) result(future)
        integer(c_int), intent(in) :: side, uplo, trans, diag
        class(*), intent(in) :: alpha
        type(yoke_matrix), intent(in) :: A, B
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha))
        future%handle = c_trmm(side, uplo, trans, diag, scalar(alpha), input, B%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_trsm(side, uplo, trans, diag, alpha, A, B) result(future)
        integer(c_int), intent(in) :: side, uplo, trans, diag
        class(*), intent(in) :: alpha
        type(yoke_matrix), intent(in) :: A, B
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha))
        future%handle = c_trsm(side, uplo, trans, diag, scalar(alpha), input, B%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_gemv(trans, alpha, A, x, beta, y) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, x, y
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_gemv(trans, scalar(alpha), input, x%handle, scalar(beta), y%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_spmm(trans, alpha, A, B, beta, C) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_spmm(trans, scalar(alpha), input, B%handle, scalar(beta), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_gelsd(A, B, S, rcond, rank) result(future)
        class(*), intent(in) :: rcond
        type(yoke_matrix), intent(in) :: A, B, S
        type(yoke_matrix), intent(in), optional :: rank
        type(c_ptr) :: input
        input = screened(A, is_scalar(rcond))
        if (is_scalar(rcond)) then
            future%handle = c_gelsd(A%handle, B%handle, S%handle, scalar(rcond), &
                    handle_or_null(rank))
        else
            future = yoke_lacpy(YOKE_ALL, yoke_matrix(input), A)
        end if
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_gelss(A, B, S, rcond, rank) result(future)
        class(*), intent(in) :: rcond
        type(yoke_matrix), intent(in) :: A, B, S
        type(yoke_matrix), intent(in), optional :: rank
        type(c_ptr) :: input
        input = screened(A, is_scalar(rcond))
        if (is_scalar(rcond)) then
            future%handle = c_gelss(A%handle, B%handle, S%handle, scalar(rcond), &
                    handle_or_null(rank))
        else
            future = yoke_lacpy(YOKE_ALL, yoke_matrix(input), A)
        end if
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_gelsy(A, B, columns, rcond, rank) result(future)
        class(*), intent(in) :: rcond
        type(yoke_matrix), intent(in) :: A, B, columns
        type(yoke_matrix), intent(in), optional :: rank
        type(c_ptr) :: input
        input = screened(A, is_scalar(rcond))
        if (is_scalar(rcond)) then
            future%handle = c_gelsy(A%handle, B%handle, columns%handle, scalar(rcond), &
                    handle_or_null(rank))
        else
            future = yoke_lacpy(YOKE_ALL, yoke_matrix(input), A)
        end if
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_laset(uplo, alpha, beta, A) result(future)
        integer(c_int), intent(in) :: uplo
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        if (is_scalar(alpha) .and. is_scalar(beta)) then
            future%handle = c_laset(uplo, scalar(alpha), scalar(beta), A%handle)
        else
            future = yoke_lacpy(uplo, yoke_matrix(input), A)
        end if
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_geadd(trans, alpha, A, beta, B) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_geadd(trans, scalar(alpha), input, scalar(beta), B%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_scal(alpha, A) result(future)
        class(*), intent(in) :: alpha
        type(yoke_matrix), intent(in) :: A
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha))
        if (is_scalar(alpha)) then
            future%handle = c_scal(scalar(alpha), A%handle)
        else
            future = yoke_lacpy(YOKE_ALL, yoke_matrix(input), A)
        end if
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_ger(trans, alpha, x, y, A) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha
        type(yoke_matrix), intent(in) :: x, y, A
        type(c_ptr) :: input
        input = screened(x, is_scalar(alpha))
        future%handle = c_ger(trans, scalar(alpha), input, y%handle, A%handle)
        call drop_substitute(input, x)
    end function

    type(yoke_future) function yoke_set_diagonal(alpha, x, beta, A) result(future)
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A
        type(yoke_matrix), intent(in), optional :: x
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        if (is_scalar(alpha) .and. is_scalar(beta)) then
            future%handle = c_set_diagonal(scalar(alpha), handle_or_null(x), scalar(beta), A%handle)
        else
            future = yoke_lacpy(YOKE_ALL, yoke_matrix(input), A)
        end if
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_gemm_by(transa, transb, alpha, alpha_factor, A, B, beta, &
            beta_factor, C) result(future)
        integer(c_int), intent(in) :: transa, transb
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B, C
        type(yoke_matrix), intent(in), optional :: alpha_factor, beta_factor
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_gemm_by(transa, transb, scalar(alpha), handle_or_null(alpha_factor), &
                input, B%handle, scalar(beta), handle_or_null(beta_factor), C%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_gemv_by(trans, alpha, alpha_factor, A, x, beta, beta_factor, &
            y) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, x, y
        type(yoke_matrix), intent(in), optional :: alpha_factor, beta_factor
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_gemv_by(trans, scalar(alpha), handle_or_null(alpha_factor), input, &
                x%handle, scalar(beta), handle_or_null(beta_factor), y%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_geadd_by(trans, alpha, alpha_factor, A, beta, beta_factor, &
            B) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha, beta
        type(yoke_matrix), intent(in) :: A, B
        type(yoke_matrix), intent(in), optional :: alpha_factor, beta_factor
        type(c_ptr) :: input
        input = screened(A, is_scalar(alpha) .and. is_scalar(beta))
        future%handle = c_geadd_by(trans, scalar(alpha), handle_or_null(alpha_factor), input, &
                scalar(beta), handle_or_null(beta_factor), B%handle)
        call drop_substitute(input, A)
    end function

    type(yoke_future) function yoke_ger_by(trans, alpha, alpha_factor, x, y, A) result(future)
        integer(c_int), intent(in) :: trans
        class(*), intent(in) :: alpha
        type(yoke_matrix), intent(in) :: x, y, A
        type(yoke_matrix), intent(in), optional :: alpha_factor
        type(c_ptr) :: input
        input = screened(x, is_scalar(alpha))
        future%handle = c_ger_by(trans, scalar(alpha), handle_or_null(alpha_factor), input, &
                y%handle, A%handle)
        call drop_substitute(input, x)
    end function
    ! END GENERATED

    ! A's handle if the scalars are numbers. Otherwise an invalid matrix, which gets the call refused.
    type(c_ptr) function screened(A, are_numbers)
        type(yoke_matrix), intent(in) :: A
        logical, intent(in) :: are_numbers
        type(yoke_matrix) :: input
        input = A
        if (.not. are_numbers) input = yoke_invalid_matrix( &
            'alpha and beta must be real, complex or integer, in single or double precision')
        screened = input%handle
    end function

    subroutine drop_substitute(input, A)
        type(c_ptr), intent(in) :: input
        type(yoke_matrix), intent(in) :: A
        if (.not. c_associated(input, A%handle)) call yoke_unwrap(yoke_matrix(input))
    end subroutine
end module yoke_impl_blas
