! yoke_wrap_csr, for `values` of the type that arrays.inc implies. See typed.inc for the attributes.
    private
    public :: yoke_wrap_csr

    interface yoke_wrap_csr
        module procedure csr_32, csr_64
    end interface

contains

    type(yoke_matrix) function csr_32(m, n, row_starts, columns, values, base)
        class(*), intent(in) :: m, n
        integer(c_int32_t), pointer, asynchronous, intent(in) :: row_starts(:), columns(:)
        pointer :: values(:)
        asynchronous :: values
        intent(in) :: values
        integer, intent(in), optional :: base
        csr_32 = wrap_sparse(m, n, yoke_item_of(row_starts), yoke_item_of(columns), &
                             yoke_item_of(values), base)
    end function

    type(yoke_matrix) function csr_64(m, n, row_starts, columns, values, base)
        class(*), intent(in) :: m, n
        integer(c_int64_t), pointer, asynchronous, intent(in) :: row_starts(:), columns(:)
        pointer :: values(:)
        asynchronous :: values
        intent(in) :: values
        integer, intent(in), optional :: base
        csr_64 = wrap_sparse(m, n, yoke_item_of(row_starts), yoke_item_of(columns), &
                             yoke_item_of(values), base)
    end function
