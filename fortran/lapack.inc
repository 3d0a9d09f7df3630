! The operations that take no scalars: factorizations, solvers, spectra, copies and norms.
module yoke_impl_lapack
    use, intrinsic :: iso_c_binding
    use yoke_impl_constants, only: yoke_subset
    use yoke_impl_handles
    implicit none
    private
    public :: handle_or_null
    ! BEGIN GENERATED without_scalars, by Yoke's scripts/generate
    public :: yoke_potrf, yoke_potrs, yoke_posv, yoke_potri, yoke_lauum, yoke_getrf, yoke_getrs, &
            yoke_gesv, yoke_getri, yoke_trtri, yoke_trtrs, yoke_gecon, yoke_pocon, yoke_trcon, &
            yoke_sytrf, yoke_hetrf, yoke_sytrs, yoke_hetrs, yoke_sysv, yoke_hesv, yoke_sytri, &
            yoke_hetri, yoke_gesv_mixed, yoke_posv_mixed, yoke_geqrf, yoke_orgqr, yoke_ungqr, &
            yoke_ormqr, yoke_unmqr, yoke_geqrt, yoke_gemqrt, yoke_gels, yoke_geqp3, yoke_syev, &
            yoke_heev, yoke_syevx, yoke_heevx, yoke_sygst, yoke_hegst, yoke_sygv, yoke_hegv, &
            yoke_sygvx, yoke_hegvx, yoke_geev, yoke_gebal, yoke_gesvd, yoke_lacpy, yoke_lange, &
            yoke_lantr, yoke_dot, yoke_column_dots, yoke_column_norms, yoke_trace, yoke_logdet, &
            yoke_hadamard_product, yoke_hadamard_quotient, yoke_get_diagonal, yoke_mirror, &
            yoke_gather, yoke_convert

    interface
        type(c_ptr) function c_potrf(uplo, A) &
                bind(C, name='yoke_potrf')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_potrs(uplo, A, B) &
                bind(C, name='yoke_potrs')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_posv(uplo, A, B) &
                bind(C, name='yoke_posv')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_potri(uplo, A) &
                bind(C, name='yoke_potri')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_lauum(uplo, A) &
                bind(C, name='yoke_lauum')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_getrf(A, pivots) &
                bind(C, name='yoke_getrf')
            import
            type(c_ptr), value :: A, pivots
        end function
        type(c_ptr) function c_getrs(trans, A, pivots, B) &
                bind(C, name='yoke_getrs')
            import
            integer(c_int), value :: trans
            type(c_ptr), value :: A, pivots, B
        end function
        type(c_ptr) function c_gesv(A, pivots, B) &
                bind(C, name='yoke_gesv')
            import
            type(c_ptr), value :: A, pivots, B
        end function
        type(c_ptr) function c_getri(A, pivots) &
                bind(C, name='yoke_getri')
            import
            type(c_ptr), value :: A, pivots
        end function
        type(c_ptr) function c_trtri(uplo, diag, A) &
                bind(C, name='yoke_trtri')
            import
            integer(c_int), value :: uplo, diag
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_trtrs(uplo, trans, diag, A, B) &
                bind(C, name='yoke_trtrs')
            import
            integer(c_int), value :: uplo, trans, diag
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_gecon(norm, A, anorm, rcond) &
                bind(C, name='yoke_gecon')
            import
            integer(c_int), value :: norm
            type(c_ptr), value :: A, anorm, rcond
        end function
        type(c_ptr) function c_pocon(uplo, A, anorm, rcond) &
                bind(C, name='yoke_pocon')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, anorm, rcond
        end function
        type(c_ptr) function c_trcon(norm, uplo, diag, A, rcond) &
                bind(C, name='yoke_trcon')
            import
            integer(c_int), value :: norm, uplo, diag
            type(c_ptr), value :: A, rcond
        end function
        type(c_ptr) function c_sytrf(uplo, A, pivots) &
                bind(C, name='yoke_sytrf')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots
        end function
        type(c_ptr) function c_hetrf(uplo, A, pivots) &
                bind(C, name='yoke_hetrf')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots
        end function
        type(c_ptr) function c_sytrs(uplo, A, pivots, B) &
                bind(C, name='yoke_sytrs')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots, B
        end function
        type(c_ptr) function c_hetrs(uplo, A, pivots, B) &
                bind(C, name='yoke_hetrs')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots, B
        end function
        type(c_ptr) function c_sysv(uplo, A, pivots, B) &
                bind(C, name='yoke_sysv')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots, B
        end function
        type(c_ptr) function c_hesv(uplo, A, pivots, B) &
                bind(C, name='yoke_hesv')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots, B
        end function
        type(c_ptr) function c_sytri(uplo, A, pivots) &
                bind(C, name='yoke_sytri')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots
        end function
        type(c_ptr) function c_hetri(uplo, A, pivots) &
                bind(C, name='yoke_hetri')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, pivots
        end function
        type(c_ptr) function c_gesv_mixed(precision, A, pivots, B, X, iterations) &
                bind(C, name='yoke_gesv_mixed')
            import
            integer(c_int), value :: precision
            type(c_ptr), value :: A, pivots, B, X, iterations
        end function
        type(c_ptr) function c_posv_mixed(precision, uplo, A, B, X, iterations) &
                bind(C, name='yoke_posv_mixed')
            import
            integer(c_int), value :: precision, uplo
            type(c_ptr), value :: A, B, X, iterations
        end function
        type(c_ptr) function c_geqrf(A, tau) &
                bind(C, name='yoke_geqrf')
            import
            type(c_ptr), value :: A, tau
        end function
        type(c_ptr) function c_orgqr(A, tau) &
                bind(C, name='yoke_orgqr')
            import
            type(c_ptr), value :: A, tau
        end function
        type(c_ptr) function c_ungqr(A, tau) &
                bind(C, name='yoke_ungqr')
            import
            type(c_ptr), value :: A, tau
        end function
        type(c_ptr) function c_ormqr(side, trans, A, tau, C) &
                bind(C, name='yoke_ormqr')
            import
            integer(c_int), value :: side, trans
            type(c_ptr), value :: A, tau, C
        end function
        type(c_ptr) function c_unmqr(side, trans, A, tau, C) &
                bind(C, name='yoke_unmqr')
            import
            integer(c_int), value :: side, trans
            type(c_ptr), value :: A, tau, C
        end function
        type(c_ptr) function c_geqrt(A, T) &
                bind(C, name='yoke_geqrt')
            import
            type(c_ptr), value :: A, T
        end function
        type(c_ptr) function c_gemqrt(side, trans, A, T, C) &
                bind(C, name='yoke_gemqrt')
            import
            integer(c_int), value :: side, trans
            type(c_ptr), value :: A, T, C
        end function
        type(c_ptr) function c_gels(trans, A, B) &
                bind(C, name='yoke_gels')
            import
            integer(c_int), value :: trans
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_geqp3(A, columns, tau) &
                bind(C, name='yoke_geqp3')
            import
            type(c_ptr), value :: A, columns, tau
        end function
        type(c_ptr) function c_syev(jobz, uplo, A, W) &
                bind(C, name='yoke_syev')
            import
            integer(c_int), value :: jobz, uplo
            type(c_ptr), value :: A, W
        end function
        type(c_ptr) function c_heev(jobz, uplo, A, W) &
                bind(C, name='yoke_heev')
            import
            integer(c_int), value :: jobz, uplo
            type(c_ptr), value :: A, W
        end function
        type(c_ptr) function c_syevx(uplo, A, subset, W, Z, found) &
                bind(C, name='yoke_syevx')
            import
            integer(c_int), value :: uplo
            type(yoke_subset), value :: subset
            type(c_ptr), value :: A, W, Z, found
        end function
        type(c_ptr) function c_heevx(uplo, A, subset, W, Z, found) &
                bind(C, name='yoke_heevx')
            import
            integer(c_int), value :: uplo
            type(yoke_subset), value :: subset
            type(c_ptr), value :: A, W, Z, found
        end function
        type(c_ptr) function c_sygst(itype, uplo, A, B) &
                bind(C, name='yoke_sygst')
            import
            integer(c_int), value :: itype, uplo
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_hegst(itype, uplo, A, B) &
                bind(C, name='yoke_hegst')
            import
            integer(c_int), value :: itype, uplo
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_sygv(itype, jobz, uplo, A, B, W) &
                bind(C, name='yoke_sygv')
            import
            integer(c_int), value :: itype, jobz, uplo
            type(c_ptr), value :: A, B, W
        end function
        type(c_ptr) function c_hegv(itype, jobz, uplo, A, B, W) &
                bind(C, name='yoke_hegv')
            import
            integer(c_int), value :: itype, jobz, uplo
            type(c_ptr), value :: A, B, W
        end function
        type(c_ptr) function c_sygvx(itype, fact, uplo, A, B, subset, W, Z, found) &
                bind(C, name='yoke_sygvx')
            import
            integer(c_int), value :: itype, fact, uplo
            type(yoke_subset), value :: subset
            type(c_ptr), value :: A, B, W, Z, found
        end function
        type(c_ptr) function c_hegvx(itype, fact, uplo, A, B, subset, W, Z, found) &
                bind(C, name='yoke_hegvx')
            import
            integer(c_int), value :: itype, fact, uplo
            type(yoke_subset), value :: subset
            type(c_ptr), value :: A, B, W, Z, found
        end function
        type(c_ptr) function c_geev(jobvl, jobvr, A, W, VL, VR) &
                bind(C, name='yoke_geev')
            import
            integer(c_int), value :: jobvl, jobvr
            type(c_ptr), value :: A, W, VL, VR
        end function
        type(c_ptr) function c_gebal(A, ilo, ihi, scale) &
                bind(C, name='yoke_gebal')
            import
            type(c_ptr), value :: A, ilo, ihi, scale
        end function
        type(c_ptr) function c_gesvd(jobu, jobvt, A, S, U, VT) &
                bind(C, name='yoke_gesvd')
            import
            integer(c_int), value :: jobu, jobvt
            type(c_ptr), value :: A, S, U, VT
        end function
        type(c_ptr) function c_lacpy(uplo, A, B) &
                bind(C, name='yoke_lacpy')
            import
            integer(c_int), value :: uplo
            type(c_ptr), value :: A, B
        end function
        type(c_ptr) function c_lange(norm, A, result) &
                bind(C, name='yoke_lange')
            import
            integer(c_int), value :: norm
            type(c_ptr), value :: A, result
        end function
        type(c_ptr) function c_lantr(norm, uplo, diag, A, result) &
                bind(C, name='yoke_lantr')
            import
            integer(c_int), value :: norm, uplo, diag
            type(c_ptr), value :: A, result
        end function
        type(c_ptr) function c_dot(A, B, result) &
                bind(C, name='yoke_dot')
            import
            type(c_ptr), value :: A, B, result
        end function
        type(c_ptr) function c_column_dots(A, B, x) &
                bind(C, name='yoke_column_dots')
            import
            type(c_ptr), value :: A, B, x
        end function
        type(c_ptr) function c_column_norms(norm, A, x) &
                bind(C, name='yoke_column_norms')
            import
            integer(c_int), value :: norm
            type(c_ptr), value :: A, x
        end function
        type(c_ptr) function c_trace(A, result) &
                bind(C, name='yoke_trace')
            import
            type(c_ptr), value :: A, result
        end function
        type(c_ptr) function c_logdet(A, pivots, logarithm, sign) &
                bind(C, name='yoke_logdet')
            import
            type(c_ptr), value :: A, pivots, logarithm, sign
        end function
        type(c_ptr) function c_hadamard_product(trans, A, B, C) &
                bind(C, name='yoke_hadamard_product')
            import
            integer(c_int), value :: trans
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_hadamard_quotient(trans, A, B, C) &
                bind(C, name='yoke_hadamard_quotient')
            import
            integer(c_int), value :: trans
            type(c_ptr), value :: A, B, C
        end function
        type(c_ptr) function c_get_diagonal(A, x) &
                bind(C, name='yoke_get_diagonal')
            import
            type(c_ptr), value :: A, x
        end function
        type(c_ptr) function c_mirror(uplo, trans, A) &
                bind(C, name='yoke_mirror')
            import
            integer(c_int), value :: uplo, trans
            type(c_ptr), value :: A
        end function
        type(c_ptr) function c_gather(side, A, indices, B) &
                bind(C, name='yoke_gather')
            import
            integer(c_int), value :: side
            type(c_ptr), value :: A, indices, B
        end function
        type(c_ptr) function c_convert(A, B) &
                bind(C, name='yoke_convert')
            import
            type(c_ptr), value :: A, B
        end function
    end interface

contains

    type(yoke_future) function yoke_potrf(uplo, A) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A
        future%handle = c_potrf(uplo, A%handle)
    end function

    type(yoke_future) function yoke_potrs(uplo, A, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_potrs(uplo, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_posv(uplo, A, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_posv(uplo, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_potri(uplo, A) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A
        future%handle = c_potri(uplo, A%handle)
    end function

    type(yoke_future) function yoke_lauum(uplo, A) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A
        future%handle = c_lauum(uplo, A%handle)
    end function

    type(yoke_future) function yoke_getrf(A, pivots) result(future)
        type(yoke_matrix), intent(in) :: A, pivots
        future%handle = c_getrf(A%handle, pivots%handle)
    end function

    type(yoke_future) function yoke_getrs(trans, A, pivots, B) result(future)
        integer(c_int), intent(in) :: trans
        type(yoke_matrix), intent(in) :: A, pivots, B
        future%handle = c_getrs(trans, A%handle, pivots%handle, B%handle)
    end function

    type(yoke_future) function yoke_gesv(A, pivots, B) result(future)
        type(yoke_matrix), intent(in) :: A, pivots, B
        future%handle = c_gesv(A%handle, pivots%handle, B%handle)
    end function

    type(yoke_future) function yoke_getri(A, pivots) result(future)
        type(yoke_matrix), intent(in) :: A, pivots
        future%handle = c_getri(A%handle, pivots%handle)
    end function

    type(yoke_future) function yoke_trtri(uplo, diag, A) result(future)
        integer(c_int), intent(in) :: uplo, diag
        type(yoke_matrix), intent(in) :: A
        future%handle = c_trtri(uplo, diag, A%handle)
    end function

    type(yoke_future) function yoke_trtrs(uplo, trans, diag, A, B) result(future)
        integer(c_int), intent(in) :: uplo, trans, diag
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_trtrs(uplo, trans, diag, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_gecon(norm, A, anorm, rcond) result(future)
        integer(c_int), intent(in) :: norm
        type(yoke_matrix), intent(in) :: A, anorm, rcond
        future%handle = c_gecon(norm, A%handle, anorm%handle, rcond%handle)
    end function

    type(yoke_future) function yoke_pocon(uplo, A, anorm, rcond) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, anorm, rcond
        future%handle = c_pocon(uplo, A%handle, anorm%handle, rcond%handle)
    end function

    type(yoke_future) function yoke_trcon(norm, uplo, diag, A, rcond) result(future)
        integer(c_int), intent(in) :: norm, uplo, diag
        type(yoke_matrix), intent(in) :: A, rcond
        future%handle = c_trcon(norm, uplo, diag, A%handle, rcond%handle)
    end function

    type(yoke_future) function yoke_sytrf(uplo, A, pivots) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots
        future%handle = c_sytrf(uplo, A%handle, pivots%handle)
    end function

    type(yoke_future) function yoke_hetrf(uplo, A, pivots) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots
        future%handle = c_hetrf(uplo, A%handle, pivots%handle)
    end function

    type(yoke_future) function yoke_sytrs(uplo, A, pivots, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots, B
        future%handle = c_sytrs(uplo, A%handle, pivots%handle, B%handle)
    end function

    type(yoke_future) function yoke_hetrs(uplo, A, pivots, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots, B
        future%handle = c_hetrs(uplo, A%handle, pivots%handle, B%handle)
    end function

    type(yoke_future) function yoke_sysv(uplo, A, pivots, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots, B
        future%handle = c_sysv(uplo, A%handle, pivots%handle, B%handle)
    end function

    type(yoke_future) function yoke_hesv(uplo, A, pivots, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots, B
        future%handle = c_hesv(uplo, A%handle, pivots%handle, B%handle)
    end function

    type(yoke_future) function yoke_sytri(uplo, A, pivots) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots
        future%handle = c_sytri(uplo, A%handle, pivots%handle)
    end function

    type(yoke_future) function yoke_hetri(uplo, A, pivots) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, pivots
        future%handle = c_hetri(uplo, A%handle, pivots%handle)
    end function

    type(yoke_future) function yoke_gesv_mixed(precision, A, pivots, B, X, &
            iterations) result(future)
        integer(c_int), intent(in) :: precision
        type(yoke_matrix), intent(in) :: A, pivots, B, X
        type(yoke_matrix), intent(in), optional :: iterations
        future%handle = c_gesv_mixed(precision, A%handle, pivots%handle, B%handle, X%handle, &
                handle_or_null(iterations))
    end function

    type(yoke_future) function yoke_posv_mixed(precision, uplo, A, B, X, iterations) result(future)
        integer(c_int), intent(in) :: precision, uplo
        type(yoke_matrix), intent(in) :: A, B, X
        type(yoke_matrix), intent(in), optional :: iterations
        future%handle = c_posv_mixed(precision, uplo, A%handle, B%handle, X%handle, &
                handle_or_null(iterations))
    end function

    type(yoke_future) function yoke_geqrf(A, tau) result(future)
        type(yoke_matrix), intent(in) :: A, tau
        future%handle = c_geqrf(A%handle, tau%handle)
    end function

    type(yoke_future) function yoke_orgqr(A, tau) result(future)
        type(yoke_matrix), intent(in) :: A, tau
        future%handle = c_orgqr(A%handle, tau%handle)
    end function

    type(yoke_future) function yoke_ungqr(A, tau) result(future)
        type(yoke_matrix), intent(in) :: A, tau
        future%handle = c_ungqr(A%handle, tau%handle)
    end function

    type(yoke_future) function yoke_ormqr(side, trans, A, tau, C) result(future)
        integer(c_int), intent(in) :: side, trans
        type(yoke_matrix), intent(in) :: A, tau, C
        future%handle = c_ormqr(side, trans, A%handle, tau%handle, C%handle)
    end function

    type(yoke_future) function yoke_unmqr(side, trans, A, tau, C) result(future)
        integer(c_int), intent(in) :: side, trans
        type(yoke_matrix), intent(in) :: A, tau, C
        future%handle = c_unmqr(side, trans, A%handle, tau%handle, C%handle)
    end function

    type(yoke_future) function yoke_geqrt(A, T) result(future)
        type(yoke_matrix), intent(in) :: A, T
        future%handle = c_geqrt(A%handle, T%handle)
    end function

    type(yoke_future) function yoke_gemqrt(side, trans, A, T, C) result(future)
        integer(c_int), intent(in) :: side, trans
        type(yoke_matrix), intent(in) :: A, T, C
        future%handle = c_gemqrt(side, trans, A%handle, T%handle, C%handle)
    end function

    type(yoke_future) function yoke_gels(trans, A, B) result(future)
        integer(c_int), intent(in) :: trans
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_gels(trans, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_geqp3(A, columns, tau) result(future)
        type(yoke_matrix), intent(in) :: A, columns, tau
        future%handle = c_geqp3(A%handle, columns%handle, tau%handle)
    end function

    type(yoke_future) function yoke_syev(jobz, uplo, A, W) result(future)
        integer(c_int), intent(in) :: jobz, uplo
        type(yoke_matrix), intent(in) :: A, W
        future%handle = c_syev(jobz, uplo, A%handle, W%handle)
    end function

    type(yoke_future) function yoke_heev(jobz, uplo, A, W) result(future)
        integer(c_int), intent(in) :: jobz, uplo
        type(yoke_matrix), intent(in) :: A, W
        future%handle = c_heev(jobz, uplo, A%handle, W%handle)
    end function

    type(yoke_future) function yoke_syevx(uplo, A, subset, W, Z, found) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_subset), intent(in) :: subset
        type(yoke_matrix), intent(in) :: A, W
        type(yoke_matrix), intent(in), optional :: Z, found
        future%handle = c_syevx(uplo, A%handle, subset, W%handle, handle_or_null(Z), &
                handle_or_null(found))
    end function

    type(yoke_future) function yoke_heevx(uplo, A, subset, W, Z, found) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_subset), intent(in) :: subset
        type(yoke_matrix), intent(in) :: A, W
        type(yoke_matrix), intent(in), optional :: Z, found
        future%handle = c_heevx(uplo, A%handle, subset, W%handle, handle_or_null(Z), &
                handle_or_null(found))
    end function

    type(yoke_future) function yoke_sygst(itype, uplo, A, B) result(future)
        integer(c_int), intent(in) :: itype, uplo
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_sygst(itype, uplo, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_hegst(itype, uplo, A, B) result(future)
        integer(c_int), intent(in) :: itype, uplo
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_hegst(itype, uplo, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_sygv(itype, jobz, uplo, A, B, W) result(future)
        integer(c_int), intent(in) :: itype, jobz, uplo
        type(yoke_matrix), intent(in) :: A, B, W
        future%handle = c_sygv(itype, jobz, uplo, A%handle, B%handle, W%handle)
    end function

    type(yoke_future) function yoke_hegv(itype, jobz, uplo, A, B, W) result(future)
        integer(c_int), intent(in) :: itype, jobz, uplo
        type(yoke_matrix), intent(in) :: A, B, W
        future%handle = c_hegv(itype, jobz, uplo, A%handle, B%handle, W%handle)
    end function

    type(yoke_future) function yoke_sygvx(itype, fact, uplo, A, B, subset, W, Z, &
            found) result(future)
        integer(c_int), intent(in) :: itype, fact, uplo
        type(yoke_subset), intent(in) :: subset
        type(yoke_matrix), intent(in) :: A, B, W
        type(yoke_matrix), intent(in), optional :: Z, found
        future%handle = c_sygvx(itype, fact, uplo, A%handle, B%handle, subset, W%handle, &
                handle_or_null(Z), handle_or_null(found))
    end function

    type(yoke_future) function yoke_hegvx(itype, fact, uplo, A, B, subset, W, Z, &
            found) result(future)
        integer(c_int), intent(in) :: itype, fact, uplo
        type(yoke_subset), intent(in) :: subset
        type(yoke_matrix), intent(in) :: A, B, W
        type(yoke_matrix), intent(in), optional :: Z, found
        future%handle = c_hegvx(itype, fact, uplo, A%handle, B%handle, subset, W%handle, &
                handle_or_null(Z), handle_or_null(found))
    end function

    type(yoke_future) function yoke_geev(jobvl, jobvr, A, W, VL, VR) result(future)
        integer(c_int), intent(in) :: jobvl, jobvr
        type(yoke_matrix), intent(in) :: A, W
        type(yoke_matrix), intent(in), optional :: VL, VR
        future%handle = c_geev(jobvl, jobvr, A%handle, W%handle, handle_or_null(VL), &
                handle_or_null(VR))
    end function

    type(yoke_future) function yoke_gebal(A, ilo, ihi, scale) result(future)
        type(yoke_matrix), intent(in) :: A, ilo, ihi, scale
        future%handle = c_gebal(A%handle, ilo%handle, ihi%handle, scale%handle)
    end function

    type(yoke_future) function yoke_gesvd(jobu, jobvt, A, S, U, VT) result(future)
        integer(c_int), intent(in) :: jobu, jobvt
        type(yoke_matrix), intent(in) :: A, S
        type(yoke_matrix), intent(in), optional :: U, VT
        future%handle = c_gesvd(jobu, jobvt, A%handle, S%handle, handle_or_null(U), &
                handle_or_null(VT))
    end function

    type(yoke_future) function yoke_lacpy(uplo, A, B) result(future)
        integer(c_int), intent(in) :: uplo
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_lacpy(uplo, A%handle, B%handle)
    end function

    type(yoke_future) function yoke_lange(norm, A, result) result(future)
        integer(c_int), intent(in) :: norm
        type(yoke_matrix), intent(in) :: A, result
        future%handle = c_lange(norm, A%handle, result%handle)
    end function

    type(yoke_future) function yoke_lantr(norm, uplo, diag, A, result) result(future)
        integer(c_int), intent(in) :: norm, uplo, diag
        type(yoke_matrix), intent(in) :: A, result
        future%handle = c_lantr(norm, uplo, diag, A%handle, result%handle)
    end function

    type(yoke_future) function yoke_dot(A, B, result) result(future)
        type(yoke_matrix), intent(in) :: A, B, result
        future%handle = c_dot(A%handle, B%handle, result%handle)
    end function

    type(yoke_future) function yoke_column_dots(A, B, x) result(future)
        type(yoke_matrix), intent(in) :: A, B, x
        future%handle = c_column_dots(A%handle, B%handle, x%handle)
    end function

    type(yoke_future) function yoke_column_norms(norm, A, x) result(future)
        integer(c_int), intent(in) :: norm
        type(yoke_matrix), intent(in) :: A, x
        future%handle = c_column_norms(norm, A%handle, x%handle)
    end function

    type(yoke_future) function yoke_trace(A, result) result(future)
        type(yoke_matrix), intent(in) :: A, result
        future%handle = c_trace(A%handle, result%handle)
    end function

    type(yoke_future) function yoke_logdet(A, pivots, logarithm, sign) result(future)
        type(yoke_matrix), intent(in) :: A, logarithm
        type(yoke_matrix), intent(in), optional :: pivots, sign
        future%handle = c_logdet(A%handle, handle_or_null(pivots), logarithm%handle, &
                handle_or_null(sign))
    end function

    type(yoke_future) function yoke_hadamard_product(trans, A, B, C) result(future)
        integer(c_int), intent(in) :: trans
        type(yoke_matrix), intent(in) :: A, B, C
        future%handle = c_hadamard_product(trans, A%handle, B%handle, C%handle)
    end function

    type(yoke_future) function yoke_hadamard_quotient(trans, A, B, C) result(future)
        integer(c_int), intent(in) :: trans
        type(yoke_matrix), intent(in) :: A, B, C
        future%handle = c_hadamard_quotient(trans, A%handle, B%handle, C%handle)
    end function

    type(yoke_future) function yoke_get_diagonal(A, x) result(future)
        type(yoke_matrix), intent(in) :: A, x
        future%handle = c_get_diagonal(A%handle, x%handle)
    end function

    type(yoke_future) function yoke_mirror(uplo, trans, A) result(future)
        integer(c_int), intent(in) :: uplo, trans
        type(yoke_matrix), intent(in) :: A
        future%handle = c_mirror(uplo, trans, A%handle)
    end function

    type(yoke_future) function yoke_gather(side, A, indices, B) result(future)
        integer(c_int), intent(in) :: side
        type(yoke_matrix), intent(in) :: A, indices, B
        future%handle = c_gather(side, A%handle, indices%handle, B%handle)
    end function

    type(yoke_future) function yoke_convert(A, B) result(future)
        type(yoke_matrix), intent(in) :: A, B
        future%handle = c_convert(A%handle, B%handle)
    end function
    ! END GENERATED

    type(c_ptr) function handle_or_null(A)
        type(yoke_matrix), intent(in), optional :: A
        handle_or_null = c_null_ptr
        if (present(A)) handle_or_null = A%handle
    end function
end module yoke_impl_lapack
