! The procedures that take or give arrays. Each `array` has the type that arrays.inc implies.
!
! An array to be wrapped is a pointer of intent in, so the compiler takes only a target and passes
! it in place. ASYNCHRONOUS makes gfortran refuse a vector subscript too.
    private
    public :: yoke_wrap, yoke_wrap_batch, yoke_wrap_repeated, yoke_item_of
    public :: yoke_malloc, yoke_free, yoke_task_data

    interface yoke_wrap
        module procedure wrap_1, wrap_2, wrap_3
    end interface
    interface yoke_wrap_batch
        module procedure batch_1, batch_2, wrap_3
    end interface
    interface yoke_wrap_repeated
        module procedure repeated_1, repeated_2
    end interface
    interface yoke_item_of
        module procedure section_1, section_2
    end interface
    interface yoke_malloc
        module procedure malloc_1, malloc_2, malloc_3
    end interface
    interface yoke_free
        module procedure free_1, free_2, free_3
    end interface
    interface yoke_task_data
        module procedure part_1, part_2, part_3
    end interface

contains

    type(yoke_item) function section_1(array) result(section)
        pointer :: array(:)
        asynchronous :: array
        intent(in) :: array
        integer(c_int64_t) :: extents(1), low(1), next(1)
        section = yoke_item()
        if (.not. associated(array)) return
        extents = shape(array, c_int64_t)
        section = empty_section(ELEMENT, extents)
        if (any(extents == 0)) return
        low = lbound(array, kind=c_int64_t)
        next = low + merge(1, 0, extents > 1)
        section = section_at(ELEMENT, extents, c_loc(array(low(1))), &
                             [c_loc(array(next(1)))], last(array))
    contains
        type(c_ptr) function last(array)
            target :: array(:)
            intent(in) :: array
            last = c_loc(array(extents(1)))
        end function
    end function

    type(yoke_item) function section_2(array) result(section)
        pointer :: array(:, :)
        asynchronous :: array
        intent(in) :: array
        integer(c_int64_t) :: extents(2), low(2), next(2)
        section = yoke_item()
        if (.not. associated(array)) return
        extents = shape(array, c_int64_t)
        section = empty_section(ELEMENT, extents)
        if (any(extents == 0)) return
        low = lbound(array, kind=c_int64_t)
        next = low + merge(1, 0, extents > 1)
        section = section_at(ELEMENT, extents, c_loc(array(low(1), low(2))), &
                             [c_loc(array(next(1), low(2))), &
                              c_loc(array(low(1), next(2)))], last(array))
    contains
        type(c_ptr) function last(array)
            target :: array(:, :)
            intent(in) :: array
            last = c_loc(array(extents(1), extents(2)))
        end function
    end function

    type(yoke_item) function section_3(array) result(section)
        pointer :: array(:, :, :)
        asynchronous :: array
        intent(in) :: array
        integer(c_int64_t) :: extents(3), low(3), next(3)
        section = yoke_item()
        if (.not. associated(array)) return
        extents = shape(array, c_int64_t)
        section = empty_section(ELEMENT, extents)
        if (any(extents == 0)) return
        low = lbound(array, kind=c_int64_t)
        next = low + merge(1, 0, extents > 1)
        section = section_at(ELEMENT, extents, c_loc(array(low(1), low(2), low(3))), &
                             [c_loc(array(next(1), low(2), low(3))), &
                              c_loc(array(low(1), next(2), low(3))), &
                              c_loc(array(low(1), low(2), next(3)))], last(array))
    contains
        type(c_ptr) function last(array)
            target :: array(:, :, :)
            intent(in) :: array
            last = c_loc(array(extents(1), extents(2), extents(3)))
        end function
    end function

    type(yoke_matrix) function wrap_1(array)
        pointer :: array(:)
        asynchronous :: array
        intent(in) :: array
        wrap_1 = wrap_matrix(section_1(array))
    end function

    type(yoke_matrix) function wrap_2(array)
        pointer :: array(:, :)
        asynchronous :: array
        intent(in) :: array
        wrap_2 = wrap_matrix(section_2(array))
    end function

    type(yoke_matrix) function wrap_3(array)
        pointer :: array(:, :, :)
        asynchronous :: array
        intent(in) :: array
        wrap_3 = wrap_matrix(section_3(array))
    end function

    type(yoke_matrix) function batch_1(array)
        pointer :: array(:)
        asynchronous :: array
        intent(in) :: array
        batch_1 = wrap_items(section_1(array), along=1)
    end function

    type(yoke_matrix) function batch_2(array)
        pointer :: array(:, :)
        asynchronous :: array
        intent(in) :: array
        batch_2 = wrap_items(section_2(array), along=2)
    end function

    type(yoke_matrix) function repeated_1(array, count)
        pointer :: array(:)
        asynchronous :: array
        intent(in) :: array
        class(*), intent(in) :: count
        repeated_1 = wrap_repeated(section_1(array), count)
    end function

    type(yoke_matrix) function repeated_2(array, count)
        pointer :: array(:, :)
        asynchronous :: array
        intent(in) :: array
        class(*), intent(in) :: count
        repeated_2 = wrap_repeated(section_2(array), count)
    end function

    subroutine malloc_1(array, m, status)
        pointer :: array(:)
        intent(out) :: array
        class(*), intent(in) :: m
        integer, intent(out), optional :: status
        type(c_ptr) :: memory
        nullify (array)
        call reserve(memory, ELEMENT, [whole(m)], status)
        if (c_associated(memory)) call c_f_pointer(memory, array, [whole(m)])
    end subroutine

    subroutine malloc_2(array, m, n, status)
        pointer :: array(:, :)
        intent(out) :: array
        class(*), intent(in) :: m, n
        integer, intent(out), optional :: status
        type(c_ptr) :: memory
        nullify (array)
        call reserve(memory, ELEMENT, [whole(m), whole(n)], status)
        if (c_associated(memory)) call c_f_pointer(memory, array, [whole(m), whole(n)])
    end subroutine

    subroutine malloc_3(array, m, n, count, status)
        pointer :: array(:, :, :)
        intent(out) :: array
        class(*), intent(in) :: m, n, count
        integer, intent(out), optional :: status
        type(c_ptr) :: memory
        nullify (array)
        call reserve(memory, ELEMENT, [whole(m), whole(n), whole(count)], status)
        if (c_associated(memory)) &
            call c_f_pointer(memory, array, [whole(m), whole(n), whole(count)])
    end subroutine

    subroutine free_1(array, status)
        pointer :: array(:)
        intent(inout) :: array
        integer, intent(out), optional :: status
        if (freed(section_1(array), status)) nullify (array)
    end subroutine

    subroutine free_2(array, status)
        pointer :: array(:, :)
        intent(inout) :: array
        integer, intent(out), optional :: status
        if (freed(section_2(array), status)) nullify (array)
    end subroutine

    subroutine free_3(array, status)
        pointer :: array(:, :, :)
        intent(inout) :: array
        integer, intent(out), optional :: status
        if (freed(section_3(array), status)) nullify (array)
    end subroutine

    subroutine part_1(task, i, array, status)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        pointer :: array(:), array_frame(:)
        intent(out) :: array
        integer, intent(out), optional :: status
        type(framed_part) :: part
        call find_part(task, i, ELEMENT, 1, part, status)
        call c_f_pointer(part%first, array_frame, part%frame(:1))
        array => array_frame(:part%last(1):part%step(1))
    end subroutine

    subroutine part_2(task, i, array, status)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        pointer :: array(:, :), array_frame(:, :)
        intent(out) :: array
        integer, intent(out), optional :: status
        type(framed_part) :: part
        call find_part(task, i, ELEMENT, 2, part, status)
        call c_f_pointer(part%first, array_frame, part%frame(:2))
        array => array_frame(:part%last(1):part%step(1), :part%last(2):part%step(2))
    end subroutine

    subroutine part_3(task, i, array, status)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        pointer :: array(:, :, :), array_frame(:, :, :)
        intent(out) :: array
        integer, intent(out), optional :: status
        type(framed_part) :: part
        call find_part(task, i, ELEMENT, 3, part, status)
        call c_f_pointer(part%first, array_frame, part%frame(:3))
        array => array_frame(:part%last(1):part%step(1), :part%last(2):part%step(2), &
                             :part%last(3):part%step(3))
    end subroutine
