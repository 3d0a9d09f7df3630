! Numbers and strings, between Fortran and C.
!
! Numbers come as class(*), so that their kinds mix freely in one procedure. Nothing here returns a
! string of deferred length: gfortran's callers keep that length in a variable that threads share.
module yoke_impl_conversions
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: NOT_WHOLE, NOT_INTEGERS, whole, from_zero, is_scalar, scalar
    public :: c_string, length_of, copy_string, give

    ! As a size or an index it is out of range, so it is refused even where nobody looks for it.
    integer(c_int64_t), parameter :: NOT_WHOLE = -huge(1_c_int64_t)
    character(*), parameter :: NOT_INTEGERS = 'sizes and indices must be integers of 32 or 64 bits'

    interface
        pure integer(c_size_t) function strlen(string) bind(C, name='strlen')
            import
            type(c_ptr), value :: string
        end function
    end interface

contains

    pure integer(c_int64_t) function whole(number)
        class(*), intent(in) :: number
        select type (number)
        type is (integer(c_int32_t))
            whole = number
        type is (integer(c_int64_t))
            whole = number
        class default
            whole = NOT_WHOLE
        end select
    end function

    ! C's index for Fortran's.
    pure integer(c_int64_t) function from_zero(number)
        class(*), intent(in) :: number
        from_zero = max(whole(number), NOT_WHOLE + 1) - 1
    end function

    pure logical function is_scalar(number)
        class(*), intent(in) :: number
        complex(c_double) :: unused
        call convert(number, unused, is_scalar)
    end function

    pure complex(c_double) function scalar(number)
        class(*), intent(in) :: number
        logical :: unused
        call convert(number, scalar, unused)
    end function

    pure subroutine convert(number, converted, known)
        class(*), intent(in) :: number
        complex(c_double), intent(out) :: converted
        logical, intent(out) :: known
        known = .true.
        select type (number)
        type is (real(c_float))
            converted = number
        type is (real(c_double))
            converted = number
        type is (complex(c_float))
            converted = number
        type is (complex(c_double))
            converted = number
        class default
            known = whole(number) /= NOT_WHOLE
            converted = real(whole(number), c_double)
        end select
    end subroutine

    pure function c_string(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: c_string
        c_string = trim(text)//c_null_char
    end function

    pure integer function length_of(string)
        type(c_ptr), intent(in) :: string
        length_of = 0
        if (c_associated(string)) length_of = int(strlen(string))
    end function

    subroutine copy_string(string, text)
        type(c_ptr), intent(in) :: string
        character(*), intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i
        text = ''
        if (.not. c_associated(string)) return
        call c_f_pointer(string, letters, [length_of(string)])
        do i = 1, min(len(text), size(letters))
            text(i:i) = letters(i)
        end do
    end subroutine

    ! Impure, so that no compiler leaves out the call that yields `outcome` when nobody wants it.
    impure subroutine give(outcome, status)
        integer(c_int), intent(in) :: outcome
        integer, intent(out), optional :: status
        if (present(status)) status = outcome
    end subroutine
end module yoke_impl_conversions
