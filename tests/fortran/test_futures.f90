! Futures, callbacks and promises. A promise holds each future back, so nothing depends on timing.
module test_futures
    use support
    implicit none
    private
    public :: futures

    type :: note
        integer, allocatable :: numbers(:)
        integer, pointer :: total => null()
    end type

    ! Tells when the module's copy of it is freed. The original is never armed.
    type :: witness
        type(yoke_promise), pointer :: freed => null()
    contains
        final :: testify
    end type

    character(:), allocatable :: heard

contains

    subroutine futures()
        call waiting()
        call infos()
        call promises()
        call streams()
        call callbacks()
        call copies_are_freed()
    end subroutine

    subroutine waiting()
        type(yoke_promise) :: p(2)
        type(yoke_future) :: f(3), both
        integer :: status, again
        p = [yoke_promise_new(), yoke_promise_new()]
        f = [yoke_promise_future(p(1)), yoke_future(), yoke_promise_future(p(2))]
        both = yoke_all_of(f)
        call yoke_wait_for(f(1), 0.0_sp, status)
        call yoke_wait_for(f(1), 1e-3_dp, again)
        call check('pending', status == YOKE_PENDING .and. again == YOKE_PENDING)
        call yoke_promise_succeed(p(2))
        call check('wait_any counts from 1', yoke_wait_any(f) == 3)
        call check('wait_any takes a section', yoke_wait_any(f(::2)) == 2)
        call check('wait_any of none', yoke_wait_any(f(2:2)) == 0)
        call check('test', all([yoke_test(f(3)), .not. yoke_test(f(1)), .not. yoke_test(both)]))
        call check('success has no message', len(yoke_message(f(3))) == 0)
        call yoke_cancel(f(1))
        call yoke_wait_for(both, 60.0_dp, status)
        call check('all_of has the failure', status == YOKE_CANCELLED)
        call yoke_promise_succeed(p(1), status)
        call check('too late to succeed', status == YOKE_INVALID_ARGUMENT)
        call yoke_release([f, both])
        call yoke_promise_release(p)
    end subroutine

    subroutine infos()
        real(dp), target :: a(2, 2, 3)
        integer(int64), target :: swaps(2, 3)
        type(yoke_matrix) :: batch, pivots
        type(yoke_future) :: f
        a = spread(reshape([1, 3, 2, 4], [2, 2]), 3, 3)
        a(:, 2, 2) = 0
        batch = yoke_wrap(a)
        pivots = yoke_wrap_batch(swaps)
        f = yoke_getrf(batch, pivots)
        call check('info', yoke_info(f) == 2)
        call check('items count from 1', all([yoke_info_at(f, 1), yoke_info_at(f, 2_int64), &
                                              yoke_info_at(f, 3)] == [0, 2, 0]))
        call check('no such item', all([yoke_info_at(f, 0), yoke_info_at(f, 4), &
                                        yoke_info_at(f, 1.0)] == YOKE_INFO_NO_SUCH_ITEM))
        call check('a column of pivots for each item', all(swaps(:, ::2) == 2))
        call yoke_release(f)
        call yoke_unwrap([batch, pivots])
    end subroutine

    subroutine promises()
        real(dp), target, asynchronous :: x(4), y(4)
        type(yoke_matrix) :: from, to
        type(yoke_promise) :: p
        type(yoke_future) :: arrived, f
        character(:), allocatable :: message
        x = 0
        y = 0
        from = yoke_wrap(x)
        to = yoke_wrap(y)
        p = yoke_promise_new()
        arrived = yoke_promise_future(p)
        call yoke_release(yoke_after(arrived, from))
        f = yoke_lacpy(YOKE_ALL, from, to)
        x = 7
        call yoke_promise_succeed(p)
        call finish(f)
        call check('a chain waits for a promise', all(near(y, 7.0_dp)))
        call yoke_release(arrived)
        call yoke_promise_release(p)
        call yoke_unwrap([from, to])

        p = yoke_promise_new()
        f = yoke_promise_future(p)
        call yoke_promise_fail(p, 'no file    ')
        message = yoke_message(f)
        call check('blanks are trimmed', message(len(message) - 6:) == 'no file')
        call check_failure('a failed promise', f, YOKE_BROKEN_PROMISE, 'no file')
        call yoke_promise_release(p)
        p = yoke_promise_new()
        f = yoke_promise_future(p)
        call yoke_promise_release(p)
        call check_failure('a dropped promise', f, YOKE_BROKEN_PROMISE, 'promise')
    end subroutine

    subroutine streams()
        use, intrinsic :: iso_c_binding, only: c_null_ptr
        real(dp), target :: x(4)
        type(yoke_matrix) :: A
        type(yoke_future) :: f(2)
        integer :: status(2)
        x = 1
        A = yoke_wrap(x)
        f = [yoke_prefetch(A), yoke_stream_future(c_null_ptr)]
        call yoke_stream_wait(c_null_ptr, f(1), status(1))
        call check('a stream waits for a prefetch', status(1) == YOKE_OK)
        call yoke_wait(f(2), status(2))
        if (yoke_gpu_count() > 0) call check('the default stream', status(2) == YOKE_OK)
        call yoke_release(f)
        call yoke_unwrap(A)
    end subroutine

    subroutine callbacks()
        integer, target, asynchronous :: total
        type(note) :: sent
        type(yoke_promise) :: p
        type(yoke_future) :: f, called(3)
        total = 0
        sent%numbers = [1, 2, 3]
        sent%total => total
        p = yoke_promise_new()
        f = yoke_promise_future(p)
        called(1) = yoke_then(f, listen, sent)
        called(2) = yoke_then(f, listen)
        sent%numbers = 100
        called(3) = yoke_then(f, listen, sent)
        call yoke_cancel(called(3))
        call yoke_promise_fail(p, 'bad news')
        call check_failure('then', called(1), YOKE_BROKEN_PROMISE, 'bad news')
        call check_failure('then', called(2), YOKE_BROKEN_PROMISE, 'bad news')
        call check_failure('a cancelled callback', called(3), YOKE_CANCELLED, 'cancelled')
        call check('the argument is copied at once, and deeply', total == 6)
        call check('a callback without one sees its future', index(heard, 'bad news') > 0)
        call yoke_release(f)
        call yoke_promise_release(p)
    end subroutine

    subroutine listen(ready, argument)
        type(yoke_future), intent(in) :: ready
        class(*), intent(in) :: argument
        select type (argument)
        type is (note)
            argument%total = argument%total + sum(argument%numbers)
        type is (witness)
            call yoke_promise_fail(argument%freed, 'the callback ran')
        class default
            heard = yoke_message(ready)
        end select
    end subroutine

    subroutine copies_are_freed()
        type(yoke_promise), target :: never, freed
        type(yoke_future) :: f, called
        type(witness) :: sent
        never = yoke_promise_new()
        f = yoke_promise_future(never)
        call arm()
        called = yoke_then(f, listen, sent)
        call yoke_cancel(called)
        call await('a cancelled callback')
        call arm()
        called = yoke_submit('nothing', YOKE_ONCE, matrices=[yoke_matrix ::], &
                             access=[integer(c_int) ::], argument=sent)
        call await('a refused task')
        call yoke_release(f)
        call yoke_promise_release(never)
    contains
        subroutine arm()
            freed = yoke_promise_new()
            sent%freed => freed
        end subroutine

        subroutine await(name)
            character(*), intent(in) :: name
            type(yoke_future) :: told
            integer :: status
            nullify (sent%freed)
            told = yoke_promise_future(freed)
            call yoke_wait_for(told, 60.0, status)
            call check('the argument is freed after '//name, status == YOKE_OK)
            call yoke_release([told, called])
            call yoke_promise_release(freed)
        end subroutine
    end subroutine

    subroutine testify(copy)
        type(witness), intent(inout) :: copy
        if (associated(copy%freed)) call yoke_promise_succeed(copy%freed)
    end subroutine
end module
