! Yoke for Fortran 2018. yoke.h is the reference manual, and docs/fortran.md says what differs.
!
! Compile this file alone: it includes the others, each after those that it uses. Only what the
! module yoke gives is public.
!
! A dummy that carries the address of the caller's data is a TARGET. Otherwise gfortran takes
! INTENT(IN) to mean that the address is not kept, and assumes that the data cannot change later.
include 'constants.inc'
include 'handles.inc'
include 'conversions.inc'
include 'matrices.inc'
include 'sections.inc'
include 'memory.inc'
include 'futures.inc'
include 'streams.inc'
include 'callbacks.inc'
include 'lapack.inc'
include 'blas.inc'
include 'copies.inc'
include 'tasks.inc'
include 'parts.inc'
include 'settings.inc'
include 'arrays.inc'

module yoke
    use yoke_impl_constants
    use yoke_impl_handles
    use yoke_impl_matrices
    use yoke_impl_sections, only: yoke_item, yoke_wrap_pointers
    use yoke_impl_memory, only: yoke_malloc, yoke_free
    use yoke_impl_futures
    use yoke_impl_streams
    use yoke_impl_callbacks, only: yoke_callback, yoke_then
    use yoke_impl_blas
    use yoke_impl_lapack
    use yoke_impl_tasks
    use yoke_impl_settings
    use yoke_impl_f32
    use yoke_impl_f64
    use yoke_impl_cf32
    use yoke_impl_cf64
    use yoke_impl_i32
    use yoke_impl_i64
    use yoke_impl_csr_f32
    use yoke_impl_csr_f64
    use yoke_impl_csr_cf32
    use yoke_impl_csr_cf64
    implicit none
    public
    private :: copy_for, handle_or_null
end module yoke
