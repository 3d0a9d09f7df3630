! Own tasks. They report through their matrices and failures, since only one thread may count.
module test_tasks
    use support
    implicit none
    private
    public :: tasks

contains

    subroutine tasks()
        call tiles()
        call chunks()
        call odd_strides()
        call queries()
        call misuse()
    end subroutine

    ! Element (i, j, k) becomes offset + 100 i + 10 j + k.
    recursive subroutine number(task)
        type(yoke_task), intent(in) :: task
        real(dp), pointer :: x(:, :, :)
        integer(int64) :: first(3), i, j, k
        integer :: offset
        offset = 0
        select type (argument => yoke_task_argument(task))
        type is (integer)
            offset = argument
        end select
        call yoke_task_data(task, 1, x)
        first = [yoke_task_first_row(task), yoke_task_first_col(task), yoke_task_first_item(task)]
        do concurrent(i=1:size(x, 1), j=1:size(x, 2), k=1:size(x, 3))
            x(i, j, k) = real(offset + sum([100, 10, 1]*(first + [i, j, k] - 1)), dp)
        end do
    end subroutine

    function numbered(m, n, count)
        integer, intent(in) :: m, n, count
        real(dp) :: numbered(m, n, count)
        integer :: i, j, k
        numbered = reshape([(((100*i + 10*j + k, i=1, m), j=1, n), k=1, count)], [m, n, count])
    end function

    subroutine tiles()
        real(dp), target :: a(9, 7, 1)
        type(yoke_matrix) :: M
        integer :: step
        a = -1
        M = yoke_wrap(a(:8, :, 1))
        do step = 1, 50
            call yoke_release(yoke_submit('number', YOKE_EACH_TILE, number, [M], [YOKE_WRITE], &
                                          argument=1000*step))
        end do
        call yoke_unwrap(M)
        call check('tiles know their place and their argument', &
                   all(near(a(:8, :, :), 50000 + numbered(8, 7, 1))) .and. all(a(9, :, :) < 0))
    end subroutine

    subroutine chunks()
        real(dp), target :: a(2, 5, 9), weights(2, 3), sums(9), columns(2, 9)
        type(yoke_matrix) :: M(4)
        type(yoke_future) :: f
        integer :: k
        a = -1
        weights = 2
        call yoke_set_local('tile', '5')
        M = [yoke_wrap(a(:, ::2, :)), yoke_wrap_repeated(weights, 9), yoke_wrap_batch(sums), &
             yoke_wrap_batch(columns)]
        call finish(yoke_submit('number', YOKE_EACH_CHUNK, number, M(:1), [YOKE_WRITE]))
        call check('chunks of a section', all(near(a(:, ::2, :), numbered(2, 3, 9))) .and. &
                   all(a(:, 2::2, :) < 0))
        f = yoke_submit('add_up', YOKE_EACH_CHUNK, add_up, M, &
                        [YOKE_READ, YOKE_READ, YOKE_WRITE, YOKE_WRITE])
        call check('one item fails', all([(yoke_info_at(f, k) /= 0 .eqv. k == 6, k=1, 9)]))
        call check_failure('its message', f, YOKE_TASK_FAILED, 'six is unlucky')
        call check('batches of numbers and of columns', &
                   all(near(sums(7:), [(2*sum(a(:, ::2, k)), k=7, 9)])) .and. &
                   all(near(columns(:, :5), a(:, 1, :5))))
        call yoke_unwrap(M)
        call yoke_set_local('tile', '')
    end subroutine

    recursive subroutine add_up(task)
        type(yoke_task), intent(in) :: task
        real(dp), pointer :: x(:, :, :), weights(:, :), sums(:), columns(:, :)
        integer :: k
        call yoke_task_data(task, 1, x)
        call yoke_task_data(task, 2, weights)
        call yoke_task_data(task, 3, sums)
        call yoke_task_data(task, 4, columns)
        do k = 1, size(sums)
            sums(k) = sum(weights*x(:, :, k))
            columns(:, k) = x(:, 1, k)
            if (yoke_task_first_item(task) + k - 1 == 6) &
                call yoke_task_fail_item(task, k, 'six is unlucky')
        end do
    end subroutine

    ! No array section has a leading dimension of 2 and items 7 apart.
    subroutine odd_strides()
        real(dp), target :: x(7, 3)
        type(yoke_matrix) :: M
        x = -1
        M = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 2, 3, c_loc(x), 2, 7, 3)
        call finish(yoke_submit('number', YOKE_ONCE, number, [M], [YOKE_WRITE]))
        call check('a copy is put back', all(near(x(:6, :), reshape(numbered(2, 3, 3), [6, 3]))) &
                   .and. all(x(7, :) < 0))
        call yoke_unwrap(M)
    end subroutine

    subroutine queries()
        real(sp), target :: a(6, 5, 4)
        integer(int64), target :: answers(9)
        type(yoke_matrix) :: M(2)
        a = 0
        a(2, 1, 1) = 42
        M = [yoke_wrap(answers), yoke_wrap(a(2:3, :3, :))]
        call finish(yoke_submit('ask', YOKE_ONCE, ask, M, [YOKE_WRITE, YOKE_READ]))
        call check('queries', all(answers([1, 2, 3, 4, 5, 8, 9]) == &
                                  [int(YOKE_F32), int(YOKE_COL_MAJOR), 2, 3, 4, 42, 1]))
        ! Beside a GPU the part may be a packed copy.
        call check('strides', all(answers(6:7) == [6, 30]) .or. all(answers(6:7) == [2, 6]))
        call check('outside a task', .not. yoke_in_task())
        call yoke_unwrap(M)
    end subroutine

    recursive subroutine ask(task)
        type(yoke_task), intent(in) :: task
        integer(int64), pointer :: answers(:)
        real(sp), pointer :: first
        type(c_ptr) :: address
        call yoke_task_data(task, 1, answers)
        call yoke_task_data(task, 2, address)
        call c_f_pointer(address, first)
        answers = [integer(int64) :: yoke_task_type(task, 2), yoke_task_layout(task, 2), &
                   yoke_task_rows(task, 2), yoke_task_cols(task, 2), yoke_task_count(task, 2), &
                   yoke_task_ld(task, 2), yoke_task_stride(task, 2), nint(first), &
                   merge(1, 0, yoke_in_task())]
        if (.not. c_associated(task%handle)) call yoke_task_fail(task, 'no handle for C')
    end subroutine

    subroutine misuse()
        real(sp), target :: a(2, 2, 2)
        type(yoke_matrix) :: M
        integer :: status
        a = 1
        M = yoke_wrap(a)
        call expect('type', 'matrices(1) is real(real32), but the pointer is real(real64)')
        call expect('rank', 'is 2 x 2 x 2, but the pointer has rank 2')
        call expect('index', 'matrices(2), but they are counted from 1 to 1')
        call expect('zero', 'matrices(0)')
        call expect('other', 'it says so')
        call check('a wrong pointer writes elsewhere', all(near(real(a, dp), 1.0_dp)))

        if (yoke_gpu_count() == 0) then
            call check_failure('only a GPU version', yoke_submit('gpu', YOKE_ONCE, matrices=[M], &
                               access=[YOKE_READ], on_gpu=on_stream), YOKE_NO_ROUTE, 'gpu')
        else
            call check_failure('only a GPU version', yoke_submit('gpu', YOKE_ONCE, matrices=[M], &
                               access=[YOKE_READ], on_gpu=on_stream), YOKE_TASK_FAILED, 'streamed')
        end if
        call check_failure('two lengths', yoke_submit('number', YOKE_ONCE, number, [M], &
                           [YOKE_WRITE, YOKE_READ]), YOKE_INVALID_ARGUMENT, 'one length')
        call yoke_unwrap(M, status)
        call check('its output is marked', status == YOKE_INVALID_ARGUMENT)
    contains
        subroutine expect(mistake, words)
            character(*), intent(in) :: mistake, words
            call check_failure(mistake, yoke_submit('err', YOKE_ONCE, err, [M], &
                               [YOKE_READ_WRITE], mistake), YOKE_TASK_FAILED, words)
            call yoke_clear(M)
        end subroutine
    end subroutine

    recursive subroutine err(task)
        type(yoke_task), intent(in) :: task
        real(dp), pointer :: wrong(:, :, :)
        real(sp), pointer :: flat(:, :)
        integer :: status
        select type (mistake => yoke_task_argument(task))
        type is (character(*))
            select case (mistake)
            case ('type')
                call yoke_task_data(task, 1, wrong)
                wrong(2, 2, 2) = 5
            case ('rank')
                call yoke_task_data(task, 1, flat)
                flat(2, 2) = 5
            case ('index')
                call yoke_task_data(task, 2, flat, status)
                if (status /= YOKE_TASK_FAILED .or. size(flat) > 0) error stop 'a bad index passed'
            case ('zero')
                if (yoke_task_rows(task, 0) /= 0) error stop 'index 0 passed'
            case default
                call yoke_task_fail(task, 'it says so')
            end select
        end select
    end subroutine

    recursive subroutine on_stream(task, stream)
        type(yoke_task), intent(in) :: task
        type(c_ptr), intent(in) :: stream
        if (c_associated(stream)) call yoke_task_fail(task, 'streamed')
    end subroutine
end module
