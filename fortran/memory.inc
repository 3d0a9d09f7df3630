! yoke_malloc and yoke_free, whatever the type.
module yoke_impl_memory
    use, intrinsic :: iso_c_binding
    use yoke_impl_constants
    use yoke_impl_conversions
    use yoke_impl_matrices, only: yoke_invalid_matrix, yoke_unwrap
    use yoke_impl_sections, only: ELEMENT_BYTES, yoke_item, address_of
    implicit none
    private
    public :: yoke_malloc, yoke_free, reserve, freed, nowhere

    ! typed.inc adds the forms that take array pointers.
    interface yoke_malloc
        module procedure malloc_address
    end interface
    interface yoke_free
        module procedure free_address
    end interface

    ! An empty array does not tell its address, so it could not be freed. It points here instead.
    complex(c_double), target :: nowhere = 0

    interface
        type(c_ptr) function c_malloc(bytes) bind(C, name='yoke_malloc')
            import
            integer(c_size_t), value :: bytes
        end function
        integer(c_int) function c_free(memory) bind(C, name='yoke_free')
            import
            type(c_ptr), value :: memory
        end function
    end interface

contains

    subroutine malloc_address(memory, bytes, status)
        type(c_ptr), intent(out) :: memory
        class(*), intent(in) :: bytes
        integer, intent(out), optional :: status
        memory = c_null_ptr
        if (whole(bytes) < 0) then
            ! The one way for a binding to leave a sentence in yoke_last_message.
            call yoke_unwrap(yoke_invalid_matrix('the sizes given to yoke_malloc must be '// &
                                                 'integers, and cannot be negative'), status)
        else
            memory = c_malloc(int(whole(bytes), c_size_t))
            call give(merge(YOKE_OK, YOKE_OUT_OF_MEMORY, c_associated(memory)), status)
        end if
    end subroutine

    subroutine free_address(memory, status)
        type(c_ptr), intent(in) :: memory
        integer, intent(out), optional :: status
        call give(c_free(memory), status)
    end subroutine

    ! Memory for an array, or a null pointer.
    subroutine reserve(memory, type, extents, status)
        type(c_ptr), intent(out) :: memory
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: extents(:)
        integer, intent(out), optional :: status
        if (any(extents < 0)) then
            call malloc_address(memory, minval(extents), status)
        else if (any(extents == 0)) then
            memory = c_loc(nowhere)
            call give(YOKE_OK, status)
        else if (product(real(extents, c_double)) > 2.0_c_double**58) then ! bytes would overflow
            call malloc_address(memory, huge(extents), status)
        else
            call malloc_address(memory, product(extents)*ELEMENT_BYTES(type), status)
        end if
    end subroutine

    logical function freed(section, status)
        type(yoke_item), intent(in) :: section
        integer, intent(out), optional :: status
        integer(c_int) :: outcome
        outcome = c_free(address_of(section))
        call give(outcome, status)
        freed = outcome == YOKE_OK
    end function
end module yoke_impl_memory
