! typed.inc and typed_csr.inc, once for each type. Fortran has no templates, but IMPLICIT can give a
! text its type from outside.

! What each of them uses.
module yoke_impl_untyped
    use, intrinsic :: iso_c_binding
    use yoke_impl_constants
    use yoke_impl_conversions, only: whole
    use yoke_impl_handles
    use yoke_impl_memory, only: reserve, freed
    use yoke_impl_parts
    use yoke_impl_sections
    use yoke_impl_tasks, only: yoke_task
    implicit none
    public
end module yoke_impl_untyped

module yoke_impl_f32
    use yoke_impl_untyped
    implicit real(c_float) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_F32
    include 'typed.inc'
end module yoke_impl_f32

module yoke_impl_f64
    use yoke_impl_untyped
    implicit real(c_double) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_F64
    include 'typed.inc'
end module yoke_impl_f64

module yoke_impl_cf32
    use yoke_impl_untyped
    implicit complex(c_float) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_CF32
    include 'typed.inc'
end module yoke_impl_cf32

module yoke_impl_cf64
    use yoke_impl_untyped
    implicit complex(c_double) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_CF64
    include 'typed.inc'
end module yoke_impl_cf64

module yoke_impl_i32
    use yoke_impl_untyped
    implicit integer(c_int32_t) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_I32
    include 'typed.inc'
end module yoke_impl_i32

module yoke_impl_i64
    use yoke_impl_untyped
    implicit integer(c_int64_t) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_I64
    include 'typed.inc'
end module yoke_impl_i64

module yoke_impl_csr_f32
    use yoke_impl_untyped
    use yoke_impl_f32, only: yoke_item_of
    use yoke_impl_i32, only: yoke_item_of
    use yoke_impl_i64, only: yoke_item_of
    implicit real(c_float) (v)
    include 'typed_csr.inc'
end module yoke_impl_csr_f32

module yoke_impl_csr_f64
    use yoke_impl_untyped
    use yoke_impl_f64, only: yoke_item_of
    use yoke_impl_i32, only: yoke_item_of
    use yoke_impl_i64, only: yoke_item_of
    implicit real(c_double) (v)
    include 'typed_csr.inc'
end module yoke_impl_csr_f64

module yoke_impl_csr_cf32
    use yoke_impl_untyped
    use yoke_impl_cf32, only: yoke_item_of
    use yoke_impl_i32, only: yoke_item_of
    use yoke_impl_i64, only: yoke_item_of
    implicit complex(c_float) (v)
    include 'typed_csr.inc'
end module yoke_impl_csr_cf32

module yoke_impl_csr_cf64
    use yoke_impl_untyped
    use yoke_impl_cf64, only: yoke_item_of
    use yoke_impl_i32, only: yoke_item_of
    use yoke_impl_i64, only: yoke_item_of
    implicit complex(c_double) (v)
    include 'typed_csr.inc'
end module yoke_impl_csr_cf64
