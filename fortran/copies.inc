! A packed copy of a task's part, for strides that no array pointer can have.
module yoke_impl_copies
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: part_copy, lend_copy, lend_zeros, put_back

    ! Its buffer is large enough for every type, so that asking twice gives the same memory. Steps are in elements.
    type :: part_copy
        logical :: is_output = .false.
        complex(c_double), allocatable :: room(:)
        type(c_ptr) :: origin = c_null_ptr
        integer(c_int64_t) :: element_bytes = 0, extents(3) = 0, steps(3) = 0
    end type

contains

    ! These two give a null pointer if there is not enough memory.
    type(c_ptr) function lend_copy(copy, origin, element_bytes, extents, steps) result(memory)
        type(part_copy), intent(inout), target :: copy
        type(c_ptr), intent(in) :: origin
        integer(c_int64_t), intent(in) :: element_bytes, extents(3), steps(3)
        if (.not. made_room(copy, extents, memory)) return
        copy%origin = origin
        copy%element_bytes = element_bytes
        copy%extents = extents
        copy%steps = steps
        call move(copy, back=.false.)
    end function

    type(c_ptr) function lend_zeros(copy, extents) result(memory)
        type(part_copy), intent(inout), target :: copy
        integer(c_int64_t), intent(in) :: extents(3)
        if (made_room(copy, extents, memory)) copy%room = 0
    end function

    logical function made_room(copy, extents, memory)
        type(part_copy), intent(inout), target :: copy
        integer(c_int64_t), intent(in) :: extents(3)
        type(c_ptr), intent(out) :: memory
        integer :: failed
        failed = 1
        if (.not. allocated(copy%room)) allocate (copy%room(0:product(extents)), stat=failed)
        made_room = failed == 0
        memory = c_null_ptr
        if (allocated(copy%room)) memory = c_loc(copy%room)
    end function

    impure elemental subroutine put_back(copy)
        type(part_copy), intent(inout), target :: copy
        if (copy%is_output .and. c_associated(copy%origin)) call move(copy, back=.true.)
    end subroutine

    subroutine move(copy, back)
        type(part_copy), intent(inout), target :: copy
        logical, intent(in) :: back
        integer(c_int32_t), pointer, contiguous :: part(:, :), packed(:, :, :, :)
        integer(c_int64_t) :: words, i, j, k, at
        words = copy%element_bytes/4
        call c_f_pointer(copy%origin, part, [words, sum((copy%extents - 1)*copy%steps) + 1])
        call c_f_pointer(c_loc(copy%room), packed, [words, copy%extents])
        do k = 1, copy%extents(3)
            do j = 1, copy%extents(2)
                do i = 1, copy%extents(1)
                    at = sum(([i, j, k] - 1)*copy%steps) + 1
                    if (back) then
                        call move_element(packed(:, i, j, k), part(:, at))
                    else
                        call move_element(part(:, at), packed(:, i, j, k))
                    end if
                end do
            end do
        end do
    end subroutine

    ! An assignment between the two pointers would go through a temporary.
    pure subroutine move_element(from, to)
        integer(c_int32_t), intent(in) :: from(:)
        integer(c_int32_t), intent(out) :: to(:)
        to = from
    end subroutine
end module yoke_impl_copies
