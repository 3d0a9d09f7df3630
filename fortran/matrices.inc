! Matrices: making them from sizes and addresses, asking about them, and giving them up.
module yoke_impl_matrices
    use, intrinsic :: iso_c_binding
    use yoke_impl_conversions
    use yoke_impl_handles
    implicit none
    private
    public :: yoke_wrap, yoke_wrap_batch, yoke_wrap_pointers, yoke_wrap_csr
    public :: yoke_new, yoke_new_batch, yoke_view, yoke_as_column, yoke_invalid_matrix, yoke_drop
    public :: yoke_unwrap, yoke_keep, yoke_clear, yoke_rows, yoke_cols, yoke_count, yoke_type_of

    ! arrays.inc adds the forms that take arrays.
    interface yoke_wrap
        module procedure wrap_address
    end interface
    interface yoke_wrap_batch
        module procedure wrap_batch_address
    end interface
    interface yoke_wrap_pointers
        module procedure wrap_addresses
    end interface
    interface yoke_wrap_csr
        module procedure wrap_csr_addresses
    end interface

    abstract interface
        integer(c_int) function status_of_matrix(A) bind(C)
            import
            type(c_ptr), value :: A
        end function
        pure integer(c_int64_t) function size_of_matrix(A) bind(C)
            import
            type(c_ptr), value :: A
        end function
    end interface
    procedure(status_of_matrix), bind(C, name='yoke_unwrap') :: c_unwrap
    procedure(status_of_matrix), bind(C, name='yoke_clear') :: c_clear
    procedure(size_of_matrix), bind(C, name='yoke_rows') :: c_rows
    procedure(size_of_matrix), bind(C, name='yoke_cols') :: c_cols
    procedure(size_of_matrix), bind(C, name='yoke_count') :: c_count

    interface
        type(c_ptr) function c_wrap(type, layout, m, n, data, ld) bind(C, name='yoke_wrap')
            import
            integer(c_int), value :: type, layout
            integer(c_int64_t), value :: m, n, ld
            type(c_ptr), value :: data
        end function
        type(c_ptr) function c_wrap_batch(type, layout, m, n, data, ld, stride, count) &
            bind(C, name='yoke_wrap_batch')
            import
            integer(c_int), value :: type, layout
            integer(c_int64_t), value :: m, n, ld, stride, count
            type(c_ptr), value :: data
        end function
        type(c_ptr) function c_wrap_pointers(type, layout, m, n, data, ld, count) &
            bind(C, name='yoke_wrap_pointers')
            import
            integer(c_int), value :: type, layout
            integer(c_int64_t), intent(in) :: m(*), n(*), ld(*)
            type(c_ptr), intent(in), target :: data(*)
            integer(c_int64_t), value :: count
        end function
        type(c_ptr) function c_wrap_csr(type, index_type, base, m, n, nonzeros, row_starts, &
                                        columns, values) bind(C, name='yoke_wrap_csr')
            import
            integer(c_int), value :: type, index_type, base
            integer(c_int64_t), value :: m, n, nonzeros
            type(c_ptr), value :: row_starts, columns, values
        end function
        type(c_ptr) function c_new(type, m, n) bind(C, name='yoke_new')
            import
            integer(c_int), value :: type
            integer(c_int64_t), value :: m, n
        end function
        type(c_ptr) function c_new_batch(type, m, n, count) bind(C, name='yoke_new_batch')
            import
            integer(c_int), value :: type
            integer(c_int64_t), value :: m, n, count
        end function
        type(c_ptr) function c_view(A, row, col, m, n) bind(C, name='yoke_view')
            import
            type(c_ptr), value :: A
            integer(c_int64_t), value :: row, col, m, n
        end function
        type(c_ptr) function c_as_column(A) bind(C, name='yoke_as_column')
            import
            type(c_ptr), value :: A
        end function
        subroutine c_drop(A) bind(C, name='yoke_drop')
            import
            type(c_ptr), value :: A
        end subroutine
        type(c_ptr) function c_invalid_matrix(reason) bind(C, name='yoke_invalid_matrix')
            import
            character(kind=c_char), intent(in) :: reason(*)
        end function
        pure integer(c_int) function c_type_of(A) bind(C, name='yoke_type_of')
            import
            type(c_ptr), value :: A
        end function
        integer(c_int) function c_keep(A, keep) bind(C, name='yoke_keep')
            import
            type(c_ptr), value :: A
            logical(c_bool), value :: keep
        end function
    end interface

contains

    type(yoke_matrix) function wrap_address(type, layout, m, n, data, ld) result(A)
        integer(c_int), intent(in) :: type, layout
        class(*), intent(in) :: m, n, ld
        type(c_ptr), intent(in), target :: data
        if (any([whole(m), whole(n), whole(ld)] == NOT_WHOLE)) then
            A = yoke_invalid_matrix(NOT_INTEGERS)
        else
            A%handle = c_wrap(type, layout, whole(m), whole(n), data, whole(ld))
        end if
    end function

    type(yoke_matrix) function wrap_batch_address(type, layout, m, n, data, ld, stride, count) &
        result(A)
        integer(c_int), intent(in) :: type, layout
        class(*), intent(in) :: m, n, ld, stride, count
        type(c_ptr), intent(in), target :: data
        if (any([whole(m), whole(n), whole(ld), whole(stride), whole(count)] == NOT_WHOLE)) then
            A = yoke_invalid_matrix(NOT_INTEGERS)
        else
            A%handle = c_wrap_batch(type, layout, whole(m), whole(n), data, &
                                    whole(ld), whole(stride), whole(count))
        end if
    end function

    type(yoke_matrix) function wrap_addresses(type, layout, m, n, data, ld) result(A)
        integer(c_int), intent(in) :: type, layout
        integer(c_int64_t), intent(in) :: m(:), n(:), ld(:)
        type(c_ptr), intent(in), target :: data(:)
        if (any([size(m), size(n), size(ld)] /= size(data))) then
            A = yoke_invalid_matrix('m, n, data and ld must have one length')
        else
            A%handle = c_wrap_pointers(type, layout, m, n, data, ld, &
                                       size(data, kind=c_int64_t))
        end if
    end function

    type(yoke_matrix) function wrap_csr_addresses(type, index_type, base, m, n, nonzeros, &
                                                  row_starts, columns, values) result(A)
        integer(c_int), intent(in) :: type, index_type, base
        class(*), intent(in) :: m, n, nonzeros
        type(c_ptr), intent(in), target :: row_starts, columns, values
        if (any([whole(m), whole(n), whole(nonzeros)] == NOT_WHOLE)) then
            A = yoke_invalid_matrix(NOT_INTEGERS)
        else
            A%handle = c_wrap_csr(type, index_type, base, whole(m), &
                                  whole(n), whole(nonzeros), row_starts, columns, values)
        end if
    end function

    type(yoke_matrix) function yoke_new(type, m, n) result(A)
        integer(c_int), intent(in) :: type
        class(*), intent(in) :: m, n
        if (any([whole(m), whole(n)] == NOT_WHOLE)) then
            A = yoke_invalid_matrix(NOT_INTEGERS)
        else
            A%handle = c_new(type, whole(m), whole(n))
        end if
    end function

    type(yoke_matrix) function yoke_new_batch(type, m, n, count) result(A)
        integer(c_int), intent(in) :: type
        class(*), intent(in) :: m, n, count
        if (any([whole(m), whole(n), whole(count)] == NOT_WHOLE)) then
            A = yoke_invalid_matrix(NOT_INTEGERS)
        else
            A%handle = c_new_batch(type, whole(m), whole(n), whole(count))
        end if
    end function

    ! The bounds are checked here, since C's message would count from 0.
    type(yoke_matrix) function yoke_view(A, row, col, m, n) result(view)
        type(yoke_matrix), intent(in) :: A
        class(*), intent(in) :: row, col, m, n
        integer(c_int64_t) :: skipped(2), sizes(2), room(2)
        logical :: outside
        character(200) :: reason
        skipped = [from_zero(row), from_zero(col)]
        sizes = [whole(m), whole(n)]
        room = [yoke_rows(A), yoke_cols(A)]
        outside = any(min(skipped, sizes) < 0 .or. sizes > room - max(skipped, 0_c_int64_t))
        if (yoke_type_of(A) == 0) outside = .false. ! C passes on what is wrong with A
        if (any([whole(row), whole(col), sizes] == NOT_WHOLE)) then
            view = yoke_invalid_matrix(NOT_INTEGERS)
        else if (outside) then
            write (reason, '(6(a, i0))') 'a ', sizes(1), ' x ', sizes(2), ' view at (', &
                whole(row), ', ', whole(col), &
                '), counted from 1, does not lie within A, which is ', room(1), ' x ', room(2)
            view = yoke_invalid_matrix(reason)
        else
            view%handle = c_view(A%handle, skipped(1), skipped(2), sizes(1), sizes(2))
        end if
    end function

    type(yoke_matrix) function yoke_invalid_matrix(reason) result(A)
        character(*), intent(in) :: reason
        A%handle = c_invalid_matrix(c_string(reason))
    end function

    type(yoke_matrix) function yoke_as_column(A) result(column)
        type(yoke_matrix), intent(in) :: A
        column%handle = c_as_column(A%handle)
    end function

    impure elemental subroutine yoke_drop(A)
        type(yoke_matrix), intent(in) :: A
        call c_drop(A%handle)
    end subroutine

    impure elemental subroutine yoke_unwrap(A, status)
        type(yoke_matrix), intent(in) :: A
        integer, intent(out), optional :: status
        call give(c_unwrap(A%handle), status)
    end subroutine

    subroutine yoke_keep(A, keep, status)
        type(yoke_matrix), intent(in) :: A
        logical, intent(in) :: keep
        integer, intent(out), optional :: status
        call give(c_keep(A%handle, logical(keep, c_bool)), status)
    end subroutine

    subroutine yoke_clear(A, status)
        type(yoke_matrix), intent(in) :: A
        integer, intent(out), optional :: status
        call give(c_clear(A%handle), status)
    end subroutine

    pure integer(c_int64_t) function yoke_rows(A)
        type(yoke_matrix), intent(in) :: A
        yoke_rows = c_rows(A%handle)
    end function

    pure integer(c_int64_t) function yoke_cols(A)
        type(yoke_matrix), intent(in) :: A
        yoke_cols = c_cols(A%handle)
    end function

    pure integer(c_int64_t) function yoke_count(A)
        type(yoke_matrix), intent(in) :: A
        yoke_count = c_count(A%handle)
    end function

    pure integer(c_int) function yoke_type_of(A)
        type(yoke_matrix), intent(in) :: A
        yoke_type_of = c_type_of(A%handle)
    end function
end module yoke_impl_matrices
