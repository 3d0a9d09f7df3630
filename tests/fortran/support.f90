! What the Fortran tests share.
module support
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: sp => real32, dp => real64, int32, int64
    use yoke
    implicit none

    integer :: passed = 0, failed = 0

    interface near
        module procedure near_real, near_complex
    end interface

contains

    subroutine check(name, holds)
        character(*), intent(in) :: name
        logical, intent(in) :: holds
        if (holds) then
            passed = passed + 1
        else
            failed = failed + 1
            print '(2a)', 'FAILED: ', name
        end if
    end subroutine

    ! Waits and releases. Only a failure is counted: the caller goes on to check the result.
    subroutine finish(future)
        type(yoke_future), intent(in) :: future
        integer :: status
        call yoke_wait(future, status)
        if (status /= YOKE_OK) call check(yoke_message(future), .false.)
        call yoke_release(future)
    end subroutine

    subroutine check_failure(name, future, expected, words)
        character(*), intent(in) :: name, words
        type(yoke_future), intent(in) :: future
        integer(c_int), intent(in) :: expected
        integer :: status
        call yoke_wait(future, status)
        call check(name//': '//yoke_message(future), &
                   all([status == expected, index(yoke_message(future), words) > 0]))
        call yoke_release(future)
    end subroutine

    ! Unwraps A.
    subroutine check_refused(name, A, words)
        character(*), intent(in) :: name, words
        type(yoke_matrix), intent(in) :: A
        call check_failure(name, yoke_laset(YOKE_ALL, 0, 0, A), YOKE_INVALID_ARGUMENT, words)
        call yoke_unwrap(A)
    end subroutine

    ! Sets all of A to one value, and unwraps it.
    subroutine set_all(A, value)
        type(yoke_matrix), intent(in) :: A
        integer, intent(in) :: value
        call finish(yoke_laset(YOKE_ALL, value, value, A))
        call yoke_unwrap(A)
    end subroutine

    pure logical function has_shape(A, type, m, n, count)
        type(yoke_matrix), intent(in) :: A
        integer(c_int), intent(in) :: type
        integer, intent(in) :: m, n, count
        has_shape = all([int(yoke_type_of(A), int64), yoke_rows(A), yoke_cols(A), yoke_count(A)] &
                        == [int(type), m, n, count])
    end function

    elemental logical function near_real(found, expected)
        real(dp), intent(in) :: found, expected
        near_real = abs(found - expected) < 1e-9_dp
    end function

    elemental logical function near_complex(found, expected)
        complex(dp), intent(in) :: found, expected
        near_complex = abs(found - expected) < 1e-9_dp
    end function
end module
