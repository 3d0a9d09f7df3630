! Arrays and their sections as matrices.
module test_f32
    use support
    implicit real(sp) (x)
    integer(c_int), parameter :: ELEMENT = YOKE_F32
    include 'every_type.inc'
end module

module test_f64
    use support
    implicit real(dp) (x)
    integer(c_int), parameter :: ELEMENT = YOKE_F64
    include 'every_type.inc'
end module

module test_cf32
    use support
    implicit complex(sp) (x)
    integer(c_int), parameter :: ELEMENT = YOKE_CF32
    include 'every_type.inc'
end module

module test_cf64
    use support
    implicit complex(dp) (x)
    integer(c_int), parameter :: ELEMENT = YOKE_CF64
    include 'every_type.inc'
end module

module test_i32
    use support
    implicit integer(int32) (x)
    integer(c_int), parameter :: ELEMENT = YOKE_I32
    include 'every_type.inc'
end module

module test_i64
    use support
    implicit integer(int64) (x)
    integer(c_int), parameter :: ELEMENT = YOKE_I64
    include 'every_type.inc'
end module

module test_arrays
    use support
    use test_f32, only: forms_f32 => every_form
    use test_f64, only: forms_f64 => every_form
    use test_cf32, only: forms_cf32 => every_form
    use test_cf64, only: forms_cf64 => every_form
    use test_i32, only: forms_i32 => every_form
    use test_i64, only: forms_i64 => every_form
    implicit none

contains

    subroutine arrays()
        call forms_f32()
        call forms_f64()
        call forms_cf32()
        call forms_cf64()
        call forms_i32()
        call forms_i64()
        call sections_work_in_place()
        call other_sections_are_refused()
        call components_are_right_or_refused()
        call views_count_from_one()
        call addresses()
        call lists_of_items()
        call sparse_matrices()
        call memory()
    end subroutine

    subroutine sections_work_in_place()
        real(dp), target :: a(0:6, -2:2, 5)
        real(dp) :: expected(0:6, -2:2, 5)
        type(yoke_matrix) :: E
        a = 0
        expected = 0
        call set_all(yoke_wrap(a), 1)
        expected = 1
        call compare('a whole array with its own bounds')
        call set_all(yoke_wrap(a(:, -1:1, 1)), 2)
        expected(:, -1:1, 1) = 2
        call compare('columns')
        call set_all(yoke_wrap(a(1:4, 0:2, 2)), 3)
        expected(1:4, 0:2, 2) = 3
        call compare('a rectangle')
        call set_all(yoke_wrap(a(:, ::2, 3)), 4)
        expected(:, ::2, 3) = 4
        call compare('every other column')
        call set_all(yoke_wrap(a(3, :, 4)), 5)
        expected(3, :, 4) = 5
        call compare('a row of rank 1')
        call set_all(yoke_wrap(a(5:5, :, 4)), 6)
        expected(5:5, :, 4) = 6
        call compare('a row of rank 2')
        call set_all(yoke_wrap(a(::3, 1:1, 5)), 7)
        expected(::3, 1:1, 5) = 7
        call compare('one column with an increment')
        call set_all(yoke_wrap(a(:1, ::2, ::2)), 8)
        expected(:1, ::2, ::2) = 8
        call compare('every other item')
        call set_all(yoke_wrap(a(:, 2, :)), 9)
        expected(:, 2, :) = 9
        call compare('a column of each item')
        call set_all(yoke_wrap_batch(a(2, :, :)), 10)
        expected(2, :, :) = 10
        call compare('a batch of rows')
        call set_all(yoke_wrap_batch(a(6, 0, :)), 11)
        expected(6, 0, :) = 11
        call compare('a batch of elements')
        call set_all(yoke_wrap(a(4:4:-1, :, 1)), 12)
        expected(4, :, 1) = 12
        call compare('a negative stride that is never taken')

        E = yoke_wrap(a(1:0, :, :))
        call check('an empty array has its shape', has_shape(E, YOKE_F64, 0, 5, 5))
        call set_all(E, 13)
        call set_all(yoke_wrap(a(:, :, 1:0)), 13)
        call set_all(yoke_wrap(a(1:0, 1, 1)), 13)
        call compare('empty sections')
    contains
        subroutine compare(name)
            character(*), intent(in) :: name
            call check(name, all(near(a, expected)))
        end subroutine
    end subroutine

    subroutine other_sections_are_refused()
        real(dp), target :: a(6, 5, 4)
        real(dp), pointer :: missing(:, :)
        a = 1
        nullify (missing)
        call check_refused('every other row', yoke_wrap(a(::2, :, 1)), 'not contiguous')
        call check_refused('a row of each item', yoke_wrap(a(1, :, :)), 'not contiguous')
        call check_refused('rows of a batch', yoke_wrap(a(::2, :, :)), 'not contiguous')
        call check_refused('rows backwards', yoke_wrap(a(6:1:-1, 1, 1)), 'negative stride')
        call check_refused('columns backwards', yoke_wrap(a(:, 5:1:-1, 1)), 'negative stride')
        call check_refused('items backwards', yoke_wrap(a(:, :, 4:1:-1)), 'negative stride')
        call check_refused('a null pointer', yoke_wrap(missing), 'neither allocated')
        call check_refused('a negative count', yoke_wrap_repeated(a(:, :, 1), -1), 'count is -1')
        call check_refused('a reason', yoke_invalid_matrix('my reason   '), 'failed: my reason')
        call check('refused arrays are untouched', all(near(a, 1.0_dp)))
    end subroutine

    ! Which of the two depends on the compiler.
    subroutine components_are_right_or_refused()
        type :: particle
            real(dp) :: mass = 1, charge = 2
            complex(dp) :: phase = 3
            real(dp) :: spin = 4, grid(2, 2) = 5
        end type
        type(particle), target :: p(4), q(1, 3)
        type(yoke_matrix) :: A(2)
        integer :: status(2)
        A = [yoke_wrap(p%charge), yoke_wrap(q%charge)]
        call yoke_release([yoke_laset(YOKE_ALL, 7, 7, A(1)), yoke_laset(YOKE_ALL, 7, 7, A(2))])
        call yoke_unwrap(A, status)
        call check('a component', all(near(p%mass, 1.0_dp)) .and. all(near(q%mass, 1.0_dp)) .and. &
                   all(near(p%charge, merge(7.0_dp, 2.0_dp, status(1) == YOKE_OK))) .and. &
                   all(near(q%charge, merge(7.0_dp, 2.0_dp, status(2) == YOKE_OK))))
        call check_refused('a component with an odd stride', yoke_wrap(p%phase), 'the array')
        call set_all(yoke_wrap(p(2)%grid), 6)
        call check('an array that is a component', &
                   all(near(p(2)%grid, 6.0_dp)) .and. near(p(2)%spin, 4.0_dp))
    end subroutine

    subroutine views_count_from_one()
        real(dp), target :: a(5, 4)
        real(dp) :: expected(5, 4)
        type(yoke_matrix) :: W, N
        integer :: status
        a = 0
        expected = 0
        expected(2:5, 3) = 1
        W = yoke_wrap(a)
        call set_all(yoke_view(W, 2, 3_int64, yoke_rows(W) - 1, 1), 1)
        call check('a view', all(near(a, expected)))
        call check_refused('row 0', yoke_view(W, 0, 1, 2, 2), '2 view at (0, 1), counted from 1')
        call check_refused('past the end', yoke_view(W, 1, 4, 1, 2), 'which is 5 x 4')
        call check_refused('a real index', yoke_view(W, 1.0, 1, 1, 1), 'must be integers')
        N = yoke_new(YOKE_F64, 2.5, 1)
        call check_refused('a view of a bad matrix', yoke_view(N, 1, 1, 1, 1), 'must be integers')
        call yoke_unwrap(N, status)
        call check('unwrap gives the mark', index(yoke_last_message(), 'be integers') > 0 .and. &
                   status == YOKE_INVALID_ARGUMENT)

        N = yoke_view(W, 1, 1, 1, 1)
        call yoke_keep(N, .true., status)
        call check('a view is not kept', status == YOKE_INVALID_ARGUMENT)
        call yoke_unwrap(N)
        call yoke_keep(W, .true., status)
        call check('a matrix is kept', status == YOKE_OK)
        call yoke_keep(W, .false.)

        N = yoke_new(YOKE_F64, 5, 4_int64)
        call finish(yoke_lacpy(YOKE_ALL, N, W))
        call check('a new matrix has zeros', all(near(a, 0.0_dp)))
        call yoke_unwrap(N)
        N = yoke_new_batch(YOKE_CF32, 2, 3, 4_int64)
        call check('a new batch', has_shape(N, YOKE_CF32, 2, 3, 4))
        call check_failure('a refusal', yoke_lacpy(YOKE_ALL, N, W), YOKE_INVALID_ARGUMENT, 'lacpy')
        call yoke_clear(W)
        call yoke_unwrap(W, status)
        call check('clear removes the mark', status == YOKE_OK)
        call yoke_unwrap(N)
    end subroutine

    subroutine addresses()
        real(dp), target :: x(12)
        x = 0
        call set_all(yoke_wrap(YOKE_F64, YOKE_ROW_MAJOR, 2, 3_int64, c_loc(x), 4), 1)
        call check('an address', all(nint(x) == [1, 1, 1, 0, 1, 1, 1, 0, 0, 0, 0, 0]))
        call set_all(yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 1, 2, c_loc(x), 2, 5, 2), 2)
        call check('a batch at an address', all(nint(x) == [2, 1, 2, 0, 1, 2, 1, 2, 0, 0, 0, 0]))
        call set_all(yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, [2_int64, 1_int64], &
                                        [1_int64, 2_int64], [c_loc(x(11)), c_loc(x(1))], &
                                        [2_int64, 3_int64]), 3)
        call check('addresses', all(nint(x) == [3, 1, 2, 3, 1, 2, 1, 2, 0, 0, 3, 3]))
        call check_refused('too few addresses', yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, &
                           [1_int64], [1_int64], [c_ptr ::], [1_int64]), 'one length')
    end subroutine

    subroutine lists_of_items()
        real(dp), target :: a(4, 4), b(2, 2)
        real(sp), target :: single(2)
        real(dp) :: expected(4, 4)
        type(yoke_item) :: items(2)
        type(yoke_matrix) :: L
        a = 0
        b = 0
        expected = 0
        call set_all(yoke_wrap_pointers([yoke_item_of(a(2:, :3)), yoke_item_of(b)]), 1)
        expected(2:, :3) = 1
        call check('items of two sizes', all(near(a, expected)) .and. all(near(b, 1.0_dp)))
        call set_all(yoke_wrap_pointers([yoke_item_of(a(1, :)), yoke_item_of(a(2:, 4))]), 2)
        expected(1, :) = 2
        expected(2:, 4) = 2
        call check('a row and a column', all(near(a, expected)))
        items(1) = yoke_item_of(b)
        call check_refused('an unset item', yoke_wrap_pointers(items), 'items(2)')
        items(2) = yoke_item_of(single)
        call check_refused('two types', yoke_wrap_pointers(items), 'items(2) and items(1) differ')
        items(2) = yoke_item_of(a(::2, :))
        call check_refused('a bad item', yoke_wrap_pointers(items), 'in items(2), the array')
        L = yoke_wrap_pointers(items(:0))
        call check('no items', has_shape(L, YOKE_F64, 0, 0, 0))
        call yoke_unwrap(L)
    end subroutine

    ! Each is [0 0 5; 0 7 0] in some form.
    subroutine sparse_matrices()
        integer(int32), target :: starts(3) = [1, 2, 3], columns(2) = [3, 2]
        integer(int64), target :: starts_0(3) = [0, 1, 2], columns_0(2) = [2, 1]
        real(sp), target :: s(2) = [5, 7]
        real(dp), target :: d(2) = [5, 7]
        complex(sp), target :: c(2) = [5, 7]
        complex(dp), target :: z(2) = [5, 7]
        call row_sums(yoke_wrap_csr(2, 3, starts, columns, s))
        call row_sums(yoke_wrap_csr(2, 3, starts, columns, d))
        call row_sums(yoke_wrap_csr(2, 3, starts, columns, c))
        call row_sums(yoke_wrap_csr(2, 3, starts, columns, z))
        call row_sums(yoke_wrap_csr(2_int64, 3, starts_0, columns_0, s, base=0))
        call row_sums(yoke_wrap_csr(2_int64, 3, starts_0, columns_0, d, base=0))
        call row_sums(yoke_wrap_csr(2_int64, 3, starts_0, columns_0, c, base=0))
        call row_sums(yoke_wrap_csr(2_int64, 3, starts_0, columns_0, z, base=0))
        call row_sums(yoke_wrap_csr(YOKE_F64, YOKE_I32, 1_c_int, 2, 3, 2, c_loc(starts), &
                                    c_loc(columns), c_loc(d)))
        call check_refused('m', yoke_wrap_csr(3, 3, starts, columns, d), 'row_starts has 3 entries')
        call check_refused('values', yoke_wrap_csr(2, 3, starts, columns, d(:1)), 'values has 1')
        call check_refused('gaps', yoke_wrap_csr(1, 3, starts(::2), columns, d), 'contiguous')
        call check_refused('backwards', yoke_wrap_csr(2, 3, starts, columns, d(2:1:-1)), 'negative')
    contains
        ! The sums are 5 and 7, whose norm says so in any type.
        subroutine row_sums(A)
            type(yoke_matrix), intent(in) :: A
            type(yoke_matrix) :: ones, sums, norm
            real(sp), target :: norm_32(1)
            real(dp), target :: norm_64(1)
            norm_32 = 0
            norm_64 = 0
            ones = yoke_new(yoke_type_of(A), 3, 1)
            sums = yoke_new(yoke_type_of(A), 2, 1)
            if (any(yoke_type_of(A) == [YOKE_F32, YOKE_CF32])) then
                norm = yoke_wrap(norm_32)
            else
                norm = yoke_wrap(norm_64)
            end if
            call yoke_release(yoke_laset(YOKE_ALL, 1, 1, ones))
            call yoke_release(yoke_spmm(YOKE_NO_TRANS, 2, A, ones, 0, sums))
            call finish(yoke_lange(YOKE_ONE_NORM, sums, norm))
            call check('a sparse product', near(norm_32(1) + norm_64(1), 24.0_dp))
            call yoke_unwrap([A, ones, sums, norm])
        end subroutine
    end subroutine

    subroutine memory()
        real(dp), pointer :: a(:, :, :), x(:)
        real(dp), target :: own(2)
        type(c_ptr) :: address
        integer :: status
        call yoke_malloc(a, 2, 0, 3, status)
        call check('an empty array', status == YOKE_OK .and. all(shape(a) == [2, 0, 3]))
        call yoke_free(a, status)
        call check('it is freed', status == YOKE_OK .and. .not. associated(a))
        call yoke_malloc(a, 2**22, 2**21, 2**21, status)
        call check('2**64 elements', status == YOKE_OUT_OF_MEMORY .and. .not. associated(a))
        call yoke_free(a, status)
        call check('a null pointer is ignored', status == YOKE_OK)
        call yoke_malloc(x, -1, status)
        call check('a negative size', index(yoke_last_message(), 'negative') > 0 .and. &
                   status == YOKE_INVALID_ARGUMENT .and. .not. associated(x))
        x => own
        call yoke_free(x, status)
        call check("another's memory", status == YOKE_INVALID_ARGUMENT .and. associated(x))
        call yoke_malloc(address, 100, status)
        call check('bytes', status == YOKE_OK .and. c_associated(address))
        call yoke_free(address)
        call yoke_free(address, status)
        call check('free acts without a status', status == YOKE_INVALID_ARGUMENT)
    end subroutine
end module
