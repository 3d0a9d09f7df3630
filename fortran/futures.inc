! Futures and promises.
module yoke_impl_futures
    use, intrinsic :: iso_c_binding
    use yoke_impl_conversions
    use yoke_impl_handles
    implicit none
    private
    public :: yoke_wait, yoke_wait_for, yoke_test, yoke_wait_any, yoke_all_of, yoke_after
    public :: yoke_cancel, yoke_release, yoke_info, yoke_info_at, yoke_message, yoke_last_message
    public :: yoke_promise_new, yoke_promise_future, yoke_promise_succeed, yoke_promise_fail
    public :: yoke_promise_release, yoke_submitted

    interface yoke_wait_for
        module procedure wait_for_float, wait_for_double
    end interface

    abstract interface
        integer(c_int) function status_of_handle(handle) bind(C)
            import
            type(c_ptr), value :: handle
        end function
        subroutine on_handle(handle) bind(C)
            import
            type(c_ptr), value :: handle
        end subroutine
    end interface
    procedure(status_of_handle), bind(C, name='yoke_wait') :: c_wait
    procedure(status_of_handle), bind(C, name='yoke_promise_succeed') :: c_promise_succeed
    procedure(on_handle), bind(C, name='yoke_cancel') :: c_cancel
    procedure(on_handle), bind(C, name='yoke_release') :: c_release
    procedure(on_handle), bind(C, name='yoke_promise_release') :: c_promise_release

    interface
        integer(c_int) function c_wait_for(future, seconds) bind(C, name='yoke_wait_for')
            import
            type(c_ptr), value :: future
            real(c_double), value :: seconds
        end function
        logical(c_bool) function c_test(future) bind(C, name='yoke_test')
            import
            type(c_ptr), value :: future
        end function
        integer(c_int64_t) function c_wait_any(futures, count) bind(C, name='yoke_wait_any')
            import
            type(c_ptr), intent(in) :: futures(*)
            integer(c_int64_t), value :: count
        end function
        type(c_ptr) function c_all(futures, count) bind(C, name='yoke_all')
            import
            type(c_ptr), intent(in) :: futures(*)
            integer(c_int64_t), value :: count
        end function
        type(c_ptr) function c_submitted() bind(C, name='yoke_submitted')
            import
        end function
        type(c_ptr) function c_after(future, A) bind(C, name='yoke_after')
            import
            type(c_ptr), value :: future, A
        end function
        integer(c_int64_t) function c_info(future) bind(C, name='yoke_info')
            import
            type(c_ptr), value :: future
        end function
        integer(c_int64_t) function c_info_at(future, item) bind(C, name='yoke_info_at')
            import
            type(c_ptr), value :: future
            integer(c_int64_t), value :: item
        end function
        ! These two are called pure so that they can give a result its length: see conversions.inc.
        pure type(c_ptr) function c_message(future) bind(C, name='yoke_message')
            import
            type(c_ptr), value :: future
        end function
        pure type(c_ptr) function c_last_message() bind(C, name='yoke_last_message')
            import
        end function
        type(c_ptr) function c_promise_new() bind(C, name='yoke_promise_new')
            import
        end function
        type(c_ptr) function c_promise_future(promise) bind(C, name='yoke_promise_future')
            import
            type(c_ptr), value :: promise
        end function
        integer(c_int) function c_promise_fail(promise, message) bind(C, name='yoke_promise_fail')
            import
            type(c_ptr), value :: promise
            character(kind=c_char), intent(in) :: message(*)
        end function
    end interface

contains

    subroutine yoke_wait(future, status)
        type(yoke_future), intent(in) :: future
        integer, intent(out), optional :: status
        call give(c_wait(future%handle), status)
    end subroutine

    subroutine wait_for_float(future, seconds, status)
        type(yoke_future), intent(in) :: future
        real(c_float), intent(in) :: seconds
        integer, intent(out) :: status
        status = c_wait_for(future%handle, real(seconds, c_double))
    end subroutine

    subroutine wait_for_double(future, seconds, status)
        type(yoke_future), intent(in) :: future
        real(c_double), intent(in) :: seconds
        integer, intent(out) :: status
        status = c_wait_for(future%handle, seconds)
    end subroutine

    logical function yoke_test(future)
        type(yoke_future), intent(in) :: future
        yoke_test = c_test(future%handle)
    end function

    integer(c_int64_t) function yoke_wait_any(futures)
        type(yoke_future), intent(in) :: futures(:)
        yoke_wait_any = c_wait_any(handles_of(futures), size(futures, kind=c_int64_t)) + 1
    end function

    ! yoke_all, whose name Fortran cannot tell from YOKE_ALL.
    type(yoke_future) function yoke_all_of(futures) result(future)
        type(yoke_future), intent(in) :: futures(:)
        future%handle = c_all(handles_of(futures), size(futures, kind=c_int64_t))
    end function

    type(yoke_future) function yoke_submitted() result(future)
        future%handle = c_submitted()
    end function

    function handles_of(futures) result(handles)
        type(yoke_future), intent(in) :: futures(:)
        type(c_ptr) :: handles(size(futures))
        handles = futures%handle
    end function

    type(yoke_future) function yoke_after(future, A) result(held)
        type(yoke_future), intent(in) :: future
        type(yoke_matrix), intent(in) :: A
        held%handle = c_after(future%handle, A%handle)
    end function

    impure elemental subroutine yoke_cancel(future)
        type(yoke_future), intent(in) :: future
        call c_cancel(future%handle)
    end subroutine

    impure elemental subroutine yoke_release(future)
        type(yoke_future), intent(in) :: future
        call c_release(future%handle)
    end subroutine

    integer(c_int64_t) function yoke_info(future)
        type(yoke_future), intent(in) :: future
        yoke_info = c_info(future%handle)
    end function

    integer(c_int64_t) function yoke_info_at(future, item)
        type(yoke_future), intent(in) :: future
        class(*), intent(in) :: item
        yoke_info_at = c_info_at(future%handle, from_zero(item))
    end function

    pure integer function message_length(future)
        type(yoke_future), intent(in) :: future
        message_length = length_of(c_message(future%handle))
    end function

    function yoke_message(future) result(text)
        type(yoke_future), intent(in) :: future
        character(message_length(future)) :: text
        call copy_string(c_message(future%handle), text)
    end function

    pure integer function last_message_length()
        last_message_length = length_of(c_last_message())
    end function

    function yoke_last_message() result(text)
        character(last_message_length()) :: text
        call copy_string(c_last_message(), text)
    end function

    type(yoke_promise) function yoke_promise_new() result(promise)
        promise%handle = c_promise_new()
    end function

    type(yoke_future) function yoke_promise_future(promise) result(future)
        type(yoke_promise), intent(in) :: promise
        future%handle = c_promise_future(promise%handle)
    end function

    subroutine yoke_promise_succeed(promise, status)
        type(yoke_promise), intent(in) :: promise
        integer, intent(out), optional :: status
        call give(c_promise_succeed(promise%handle), status)
    end subroutine

    subroutine yoke_promise_fail(promise, message, status)
        type(yoke_promise), intent(in) :: promise
        character(*), intent(in) :: message
        integer, intent(out), optional :: status
        call give(c_promise_fail(promise%handle, c_string(message)), status)
    end subroutine

    impure elemental subroutine yoke_promise_release(promise)
        type(yoke_promise), intent(in) :: promise
        call c_promise_release(promise%handle)
    end subroutine
end module yoke_impl_futures
