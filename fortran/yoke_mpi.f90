! Yoke over MPI, for Fortran 2018. yoke_mpi.h is the reference manual, and docs/fortran.md says what
! differs.
!
! Compile this file after yoke.f90. It uses nothing of MPI's, so it suits mpif.h, mpi and mpi_f08
! alike. Only what the module yoke_mpi gives is public.
include 'grids.inc'
include 'shares.inc'

! typed_shares.inc, once for each type, as in arrays.inc.
module yoke_impl_shares_f32
    use yoke_impl_shares
    implicit real(c_float) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_F32
    include 'typed_shares.inc'
end module yoke_impl_shares_f32

module yoke_impl_shares_f64
    use yoke_impl_shares
    implicit real(c_double) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_F64
    include 'typed_shares.inc'
end module yoke_impl_shares_f64

module yoke_impl_shares_cf32
    use yoke_impl_shares
    implicit complex(c_float) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_CF32
    include 'typed_shares.inc'
end module yoke_impl_shares_cf32

module yoke_impl_shares_cf64
    use yoke_impl_shares
    implicit complex(c_double) (a)
    integer(c_int), parameter :: ELEMENT = YOKE_CF64
    include 'typed_shares.inc'
end module yoke_impl_shares_cf64

module yoke_mpi
    use yoke
    use yoke_impl_grids
    use yoke_impl_shares, only: yoke_mpi_wrap_pivots
    use yoke_impl_shares_f32
    use yoke_impl_shares_f64
    use yoke_impl_shares_cf32
    use yoke_impl_shares_cf64
    implicit none
    public
end module yoke_mpi
