! The constants of yoke.h, and its one struct.
module yoke_impl_constants
    use, intrinsic :: iso_c_binding, only: c_bool, c_double, c_int64_t
    implicit none
    public
    private :: c_bool, c_double, c_int64_t

    enum, bind(C)
        enumerator :: YOKE_F32 = 1, YOKE_F64 = 2, YOKE_CF32 = 3, YOKE_CF64 = 4
        enumerator :: YOKE_I32 = 5, YOKE_I64 = 6
        enumerator :: YOKE_ROW_MAJOR = 101, YOKE_COL_MAJOR = 102
        enumerator :: YOKE_NO_TRANS = 111, YOKE_TRANS = 112, YOKE_CONJ_TRANS = 113
        enumerator :: YOKE_UPPER = 121, YOKE_LOWER = 122, YOKE_ALL = 123
        enumerator :: YOKE_NON_UNIT = 131, YOKE_UNIT = 132
        enumerator :: YOKE_LEFT = 141, YOKE_RIGHT = 142
        enumerator :: YOKE_ONE_NORM = 171, YOKE_FROBENIUS_NORM = 174
        enumerator :: YOKE_INF_NORM = 175, YOKE_MAX_NORM = 177
        enumerator :: YOKE_NO_VECTORS = 201, YOKE_VECTORS = 202, YOKE_ALL_VECTORS = 203
        enumerator :: YOKE_NOT_FACTORED = 205, YOKE_FACTORED = 206
        enumerator :: YOKE_FACTOR_IN_FP32 = 211, YOKE_FACTOR_IN_TF32 = 212
        enumerator :: YOKE_READ = 221, YOKE_WRITE = 222
        enumerator :: YOKE_READ_WRITE = 223, YOKE_READ_WHOLE = 224, YOKE_SUM = 225
        enumerator :: YOKE_ONCE = 231, YOKE_EACH_TILE = 232, YOKE_EACH_LOWER_TILE = 233
        enumerator :: YOKE_EACH_UPPER_TILE = 234, YOKE_EACH_CHUNK = 235

        enumerator :: YOKE_OK = 0, YOKE_PENDING = 1, YOKE_INVALID_ARGUMENT = 2
        enumerator :: YOKE_NOT_POSITIVE_DEFINITE = 3, YOKE_CANCELLED = 4, YOKE_OUT_OF_MEMORY = 5
        enumerator :: YOKE_NO_ROUTE = 6, YOKE_SYSTEM_ERROR = 7, YOKE_SINGULAR = 8
        enumerator :: YOKE_NOT_FINITE = 9, YOKE_NOT_CONVERGED = 10, YOKE_TASK_FAILED = 11
        enumerator :: YOKE_BROKEN_PROMISE = 12

        enumerator :: YOKE_INFO_NOT_COMPUTED = -1010, YOKE_INFO_NO_SUCH_ITEM = -1020
    end enum

    type, bind(C) :: yoke_subset
        integer(c_int64_t) :: first = 0
        logical(c_bool) :: by_value = .false.
        real(c_double) :: above = 0, up_to = 0
    end type
end module yoke_impl_constants
