! CUDA's streams, and copies ahead of need.
module yoke_impl_streams
    use, intrinsic :: iso_c_binding
    use yoke_impl_conversions
    use yoke_impl_handles
    implicit none
    private
    public :: yoke_stream_future, yoke_stream_wait, yoke_prefetch

    interface
        type(c_ptr) function c_stream_future(stream) bind(C, name='yoke_stream_future')
            import
            type(c_ptr), value :: stream
        end function
        integer(c_int) function c_stream_wait(stream, future) bind(C, name='yoke_stream_wait')
            import
            type(c_ptr), value :: stream, future
        end function
        type(c_ptr) function c_prefetch(A) bind(C, name='yoke_prefetch')
            import
            type(c_ptr), value :: A
        end function
    end interface

contains

    type(yoke_future) function yoke_stream_future(stream) result(future)
        type(c_ptr), intent(in) :: stream
        future%handle = c_stream_future(stream)
    end function

    subroutine yoke_stream_wait(stream, future, status)
        type(c_ptr), intent(in) :: stream
        type(yoke_future), intent(in) :: future
        integer, intent(out), optional :: status
        call give(c_stream_wait(stream, future%handle), status)
    end subroutine

    type(yoke_future) function yoke_prefetch(A) result(future)
        type(yoke_matrix), intent(in) :: A
        future%handle = c_prefetch(A%handle)
    end function
end module yoke_impl_streams
