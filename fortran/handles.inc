! The handles. Each holds C's pointer in the open, so that a mixed program can pass it on.
module yoke_impl_handles
    use, intrinsic :: iso_c_binding, only: c_ptr, c_null_ptr
    implicit none
    private

    type, public :: yoke_matrix
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, public :: yoke_future
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, public :: yoke_promise
        type(c_ptr) :: handle = c_null_ptr
    end type
end module yoke_impl_handles
