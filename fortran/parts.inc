! A task's part of a matrix as an array pointer, whatever its type.
!
! C's address gives Fortran only a contiguous array. So a part is a section of such a frame:
! frame(:last(1):step(1), :last(2):step(2), ...).
module yoke_impl_parts
    use, intrinsic :: iso_c_binding
    use yoke_impl_constants
    use yoke_impl_conversions
    use yoke_impl_copies
    use yoke_impl_memory, only: nowhere
    use yoke_impl_sections, only: ELEMENT_BYTES
    use yoke_impl_tasks
    implicit none
    private
    public :: framed_part, find_part

    type :: framed_part
        type(c_ptr) :: first = c_null_ptr
        integer(c_int64_t) :: frame(3) = 0, last(3) = 0, step(3) = 1
    end type

    character(*), parameter :: TYPE_NAMES(YOKE_F32:YOKE_I64) = [character(15) :: &
        'real(real32)', 'real(real64)', 'complex(real32)', 'complex(real64)', 'integer(int32)', &
        'integer(int64)']

contains

    ! A pointer that cannot show the part fails the task. It then gets zeros of the part's shape, so
    ! that a task that goes on does not crash before its message is seen.
    subroutine find_part(task, i, type, rank, part, status)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        integer(c_int), intent(in) :: type
        integer, intent(in) :: rank
        type(framed_part), intent(out) :: part
        integer, intent(out), optional :: status
        integer(c_int64_t) :: extents(3), steps(3)
        integer(c_int) :: found
        type(part_copy), pointer :: copy
        type(c_ptr) :: memory
        integer :: shown(rank)
        character(200) :: message
        call give(YOKE_TASK_FAILED, status)
        part%first = c_loc(nowhere)
        found = yoke_task_type(task, i)
        if (found == 0) return

        extents = [yoke_task_rows(task, i), yoke_task_cols(task, i), yoke_task_count(task, i)]
        steps = [1_c_int64_t, yoke_task_ld(task, i), yoke_task_stride(task, i)]
        if (yoke_task_layout(task, i) == YOKE_ROW_MAJOR) steps(1:2) = steps(2:1:-1)
        if (steps(3) == 0) extents(3) = min(extents(3), 1_c_int64_t) ! one matrix, repeated
        where (extents == 1) steps = 0
        shown = dimensions_shown(extents, rank)
        copy => copy_for(task, i)
        call yoke_task_data(task, i, memory)

        message = ''
        if (found /= type) then
            write (message, '(a, i0, 4a)') 'matrices(', whole(i), ') is ', &
                trim(TYPE_NAMES(found)), ', but the pointer is ', trim(TYPE_NAMES(type))
        else if (product(extents(shown)) /= product(extents)) then
            write (message, '(5(a, i0))') 'the part of matrices(', whole(i), ') is ', extents(1), &
                ' x ', extents(2), ' x ', extents(3), ', but the pointer has rank ', rank
        else if (any(extents == 0)) then
            part = contiguous_part(c_loc(nowhere), extents(shown))
        else if (fits_a_frame(extents(shown), steps(shown), part)) then
            part%first = memory
        else if (associated(copy)) then
            memory = lend_copy(copy, memory, ELEMENT_BYTES(type), extents, steps)
            part = contiguous_part(memory, extents(shown))
            if (.not. c_associated(memory)) message = 'there is not enough memory to copy a part'
        else
            write (message, '(a, i0, a)') 'matrices(', whole(i), ') is row-major or has '// &
                'strides that no array section has, so ask for it as a type(c_ptr)'
        end if

        if (message == '') then
            call give(YOKE_OK, status)
        else
            call yoke_task_fail(task, message)
            memory = c_null_ptr
            if (associated(copy)) memory = lend_zeros(copy, extents)
            part = framed_part(c_loc(nowhere))
            if (c_associated(memory) .and. all(extents > 0)) &
                part = contiguous_part(memory, extents(shown))
        end if
    end subroutine

    ! Which of rows, columns and items a pointer has: a lower rank leaves out extents of 1.
    function dimensions_shown(extents, rank) result(shown)
        integer(c_int64_t), intent(in) :: extents(3)
        integer, intent(in) :: rank
        integer :: shown(rank)
        select case (rank)
        case (1)
            shown = maxloc(merge(1, 0, extents /= 1))
        case (2)
            shown = [1, merge(3, 2, extents(2) == 1)]
        case default
            shown = [1, 2, 3]
        end select
    end function

    type(framed_part) function contiguous_part(first, extents) result(part)
        type(c_ptr), intent(in) :: first
        integer(c_int64_t), intent(in) :: extents(:)
        part%first = first
        part%frame(:size(extents)) = extents
        part%last = part%frame
    end function

    ! Along each dimension the frame's step is the largest that divides all the steps from there on.
    logical function fits_a_frame(extents, steps, part)
        integer(c_int64_t), intent(in) :: extents(:), steps(:)
        type(framed_part), intent(inout) :: part
        integer(c_int64_t) :: unit, next_unit
        integer :: d
        unit = 1
        do d = 1, size(extents)
            next_unit = common_divisor(steps(d + 1:))
            part%step(d) = max(steps(d)/unit, 1_c_int64_t)
            part%last(d) = (extents(d) - 1)*part%step(d) + 1
            part%frame(d) = merge(next_unit/unit, part%last(d), next_unit > 0)
            unit = unit*part%frame(d)
        end do
        fits_a_frame = all(part%last <= part%frame)
    end function

    ! The greatest, or 0 if all are 0.
    integer(c_int64_t) function common_divisor(numbers) result(divisor)
        integer(c_int64_t), intent(in) :: numbers(:)
        integer(c_int64_t) :: other, remainder
        integer :: i
        divisor = 0
        do i = 1, size(numbers)
            other = numbers(i)
            do while (other /= 0)
                remainder = mod(divisor, other)
                divisor = other
                other = remainder
            end do
        end do
    end function
end module yoke_impl_parts
