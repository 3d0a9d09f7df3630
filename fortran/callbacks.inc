! yoke_then, and the copy of its argument that a callback or a task is given.
module yoke_impl_callbacks
    use, intrinsic :: iso_c_binding
    use yoke_impl_futures, only: yoke_release
    use yoke_impl_handles
    implicit none
    private
    public :: yoke_callback, yoke_then, parcel, free_after, contents

    abstract interface
        subroutine yoke_callback(ready, argument)
            import
            type(yoke_future), intent(in) :: ready
            class(*), intent(in) :: argument
        end subroutine
    end interface

    ! C can hold a pointer to this, and not to its contents.
    type :: parcel
        class(*), allocatable :: argument
        procedure(yoke_callback), pointer, nopass :: callback => null()
    end type

    ! Stands for an absent argument, so that `select type` is always allowed.
    type :: no_argument
        integer :: unused = 0
    end type
    type(no_argument), target :: nothing

    interface
        type(c_ptr) function c_then(future, callback, argument) bind(C, name='yoke_then')
            import
            type(c_ptr), value :: future, argument
            type(c_funptr), value :: callback
        end function
    end interface

contains

    type(yoke_future) function yoke_then(future, callback, argument) result(called)
        type(yoke_future), intent(in) :: future
        procedure(yoke_callback) :: callback
        class(*), intent(in), target, optional :: argument
        type(parcel), pointer :: sent
        allocate (sent)
        sent%callback => callback
        if (present(argument)) allocate (sent%argument, source=argument)
        called%handle = c_then(future%handle, c_funloc(run_callback), c_loc(sent))
        call free_after(called, sent)
    end function

    recursive subroutine run_callback(ready, address) bind(C, name='')
        type(c_ptr), value :: ready, address
        type(parcel), pointer :: sent
        class(*), pointer :: argument
        call c_f_pointer(address, sent)
        argument => contents(sent)
        call sent%callback(yoke_future(ready), argument)
    end subroutine

    function contents(sent)
        type(parcel), pointer, intent(in) :: sent
        class(*), pointer :: contents
        contents => nothing
        if (.not. associated(sent)) return
        if (allocated(sent%argument)) contents => sent%argument
    end function

    ! The receiver cannot free it: it may be called many times, or be cancelled and never called.
    subroutine free_after(future, sent)
        type(yoke_future), intent(in) :: future
        type(parcel), pointer, intent(in) :: sent
        call yoke_release(yoke_future(c_then(future%handle, c_funloc(free_parcel), c_loc(sent))))
    end subroutine

    recursive subroutine free_parcel(ready, address) bind(C, name='')
        type(c_ptr), value :: ready, address
        type(parcel), pointer :: sent
        call c_f_pointer(address, sent)
        if (c_associated(ready)) deallocate (sent) ! always so, but an unused dummy draws a warning
    end subroutine
end module yoke_impl_callbacks
