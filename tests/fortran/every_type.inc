! Every procedure that takes an array, for the type ELEMENT. Names in x have it, by IMPLICIT.
    private
    public :: every_form

contains

    subroutine every_form()
        pointer :: x1(:), x2(:, :), x3(:, :, :)
        type(yoke_matrix) :: A(8)
        integer :: status(3), i
        character(12) :: name
        write (name, '(a, i0, a)') 'type ', ELEMENT, ':'
        call yoke_malloc(x1, 5, status(1))
        call yoke_malloc(x2, 5_int64, 4, status(2))
        call yoke_malloc(x3, 5, 4_int64, 3, status(3))
        call check(name//'malloc', all(status == YOKE_OK) .and. &
                   all([shape(x1), shape(x2), shape(x3)] == [5, 5, 4, 5, 4, 3]))
        x1 = 1
        x2 = 2
        x3 = 3

        A = [yoke_wrap_batch(x1), yoke_wrap_batch(x2), yoke_wrap_batch(x3), &
             yoke_wrap_repeated(x1, 7), yoke_wrap_repeated(x2, 7_int64), &
             yoke_wrap_pointers([yoke_item_of(x1), yoke_item_of(x2)]), yoke_matrix(), yoke_matrix()]
        call check(name//'batches', all([has_shape(A(1), ELEMENT, 1, 1, 5), &
                                         has_shape(A(2), ELEMENT, 5, 1, 4), &
                                         has_shape(A(3), ELEMENT, 5, 4, 3), &
                                         has_shape(A(4), ELEMENT, 5, 1, 7), &
                                         has_shape(A(5), ELEMENT, 5, 4, 7), &
                                         has_shape(A(6), ELEMENT, 5, 4, 2)]))
        call yoke_unwrap(A)

        A(:3) = [yoke_wrap(x1(1:5:2)), yoke_wrap(x2(2:4, 1:3:2)), yoke_wrap(x3(2:, :3, 1:3:2))]
        call finish(yoke_submit('double', YOKE_ONCE, double, A(:3), [(YOKE_READ_WRITE, i=1, 3)]))
        call yoke_unwrap(A(:3))
        x1(1:5:2) = x1(1:5:2) - 1
        x2(2:4, 1:3:2) = x2(2:4, 1:3:2) - 2
        x3(2:, :3, 1:3:2) = x3(2:, :3, 1:3:2) - 3
        call check(name//'sections reach a task in place', &
                   all(abs(x1 - 1) < 1) .and. all(abs(x2 - 2) < 1) .and. all(abs(x3 - 3) < 1))

        x2 = reshape([(int(i, int32), i=1, 20)], [5, 4])
        A(1) = yoke_wrap(ELEMENT, YOKE_ROW_MAJOR, 4, 5, c_loc(x2(1, 1)), 5)
        call finish(yoke_submit('clear', YOKE_ONCE, clear_second_row, A(:1), [YOKE_READ_WRITE]))
        call yoke_unwrap(A(1))
        call check(name//'a row-major part keeps its rows', all(abs(x2 - reshape( &
                   [(merge(0, i, i > 5 .and. i < 11), i=1, 20)], [5, 4])) < 1))

        call yoke_free(x1, status(1))
        call yoke_free(x2, status(2))
        call yoke_free(x3, status(3))
        call check(name//'free', all(status == YOKE_OK) .and. &
                   .not. (associated(x1) .or. associated(x2) .or. associated(x3)))
    end subroutine

    recursive subroutine double(task)
        type(yoke_task), intent(in) :: task
        pointer :: x1(:), x2(:, :), x3(:, :, :)
        call yoke_task_data(task, 1, x1)
        call yoke_task_data(task, 2_int64, x2)
        call yoke_task_data(task, 3, x3)
        x1 = 2*x1
        x2 = 2*x2
        x3 = 2*x3
    end subroutine

    recursive subroutine clear_second_row(task)
        type(yoke_task), intent(in) :: task
        pointer :: x(:, :)
        call yoke_task_data(task, 1, x)
        x(2, :) = 0
    end subroutine
