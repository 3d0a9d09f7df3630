! Where an array section lies in memory, whatever its type, and the matrix that it makes.
module yoke_impl_sections
    use, intrinsic :: iso_c_binding
    use yoke_impl_constants
    use yoke_impl_conversions
    use yoke_impl_handles
    use yoke_impl_matrices, only: yoke_wrap, yoke_wrap_batch, yoke_wrap_pointers, yoke_wrap_csr, &
                                  yoke_invalid_matrix
    implicit none
    private
    public :: yoke_item, yoke_wrap_pointers, ELEMENT_BYTES, address_of, describe_columns
    public :: empty_section, section_at, wrap_matrix, wrap_items, wrap_repeated, wrap_sparse

    integer(c_int64_t), parameter :: ELEMENT_BYTES(YOKE_F32:YOKE_I64) = [4, 8, 8, 16, 4, 8]

    integer, parameter :: SOUND = 0, MISSING = 1, COMPONENT = 2, BACKWARDS = 3, ODD_STEP = 4, &
                          GAPS = 5
    character(*), parameter :: FAULTS(MISSING:GAPS) = [character(100) :: &
        'the array is neither allocated nor associated', &
        'the array is a component of another, whose address this compiler does not pass reliably', &
        'the array section has a negative stride', &
        "the array's elements are not a whole number of elements apart", &
        "the array section's columns are not contiguous, as in a(1:n:2, :) or a(i, :, :)"]

    ! A section of rank up to 3. Its steps are in elements, and 0 along an extent of 1.
    type :: yoke_item
        private
        integer :: fault = MISSING
        integer(c_int) :: type = 0
        type(c_ptr) :: first = c_null_ptr
        integer(c_int64_t) :: extents(3) = 1, steps(3) = 0
    end type

    interface yoke_wrap_pointers
        module procedure wrap_list
    end interface

contains

    type(yoke_item) function empty_section(type, extents) result(section)
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: extents(:)
        section%fault = SOUND
        section%type = type
        section%extents(:size(extents)) = extents
    end function

    ! `second` has the next element along each dimension, or the first again if there is none.
    !
    ! `last` is the last element as an assumed-shape dummy sees it. Given p%y for a pointer dummy,
    ! gfortran 12 passes the address of p with no sign of the error, but then the two disagree.
    type(yoke_item) function section_at(type, extents, first, second, last) result(section)
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: extents(:)
        type(c_ptr), intent(in), target :: first, second(:), last
        integer(c_int64_t) :: strides(size(extents))
        integer :: d
        strides = [(distance(first, second(d)), d=1, size(extents))]
        section = empty_section(type, extents)
        section%first = first
        section%steps(:size(strides)) = strides/ELEMENT_BYTES(type)
        if (distance(first, last) /= sum(strides*(extents - 1))) then
            section%fault = COMPONENT
        else if (any(strides < 0)) then
            section%fault = BACKWARDS
        else if (any(mod(strides, ELEMENT_BYTES(type)) /= 0)) then
            section%fault = ODD_STEP
        end if
    end function

    integer(c_int64_t) function distance(from, to)
        type(c_ptr), intent(in) :: from, to
        distance = transfer(to, 0_c_intptr_t) - transfer(from, 0_c_intptr_t)
    end function

    ! A null pointer if it is empty or missing.
    type(c_ptr) function address_of(section)
        type(yoke_item), intent(in), target :: section
        address_of = section%first
    end function

    ! A column with an increment is a row-major one, whose ld is that.
    elemental integer(c_int) function layout_of(section)
        type(yoke_item), intent(in) :: section
        layout_of = merge(YOKE_ROW_MAJOR, YOKE_COL_MAJOR, section%steps(1) > 1)
    end function

    elemental integer(c_int64_t) function ld_of(section, layout)
        type(yoke_item), intent(in) :: section
        integer(c_int), intent(in) :: layout
        if (layout == YOKE_COL_MAJOR) then
            ld_of = max(section%steps(2), section%extents(1))
        else
            ld_of = max(section%steps(1), section%extents(2))
        end if
    end function

    elemental integer function fault_of(section, layout)
        type(yoke_item), intent(in) :: section
        integer(c_int), intent(in) :: layout
        fault_of = section%fault
        if (fault_of == SOUND .and. section%steps(merge(1, 2, layout == YOKE_COL_MAJOR)) > 1) &
            fault_of = GAPS
    end function

    ! As a column-major matrix. `ld` is 0 for one column, and `fault` is blank if it can be used so.
    subroutine describe_columns(section, extents, ld, fault)
        type(yoke_item), intent(in) :: section
        integer(c_int64_t), intent(out) :: extents(2), ld
        character(*), intent(out) :: fault
        extents = section%extents(:2)
        ld = section%steps(2)
        fault = ''
        if (fault_of(section, YOKE_COL_MAJOR) /= SOUND) &
            fault = FAULTS(fault_of(section, YOKE_COL_MAJOR))
    end subroutine

    type(yoke_matrix) function wrap_matrix(section) result(A)
        type(yoke_item), intent(in), target :: section
        integer(c_int) :: layout
        layout = layout_of(section)
        if (fault_of(section, layout) /= SOUND) then
            A = yoke_invalid_matrix(FAULTS(fault_of(section, layout)))
        else if (section%extents(3) == 1) then
            A = yoke_wrap(section%type, layout, section%extents(1), section%extents(2), &
                          section%first, ld_of(section, layout))
        else
            A = yoke_wrap_batch(section%type, layout, section%extents(1), section%extents(2), &
                                section%first, ld_of(section, layout), section%steps(3), &
                                section%extents(3))
        end if
    end function

    ! The batch whose items lie along dimension `along`, which is the section's last.
    type(yoke_matrix) function wrap_items(section, along) result(A)
        type(yoke_item), intent(in), target :: section
        integer, intent(in) :: along
        type(yoke_item) :: batch
        batch = section
        batch%extents(along) = 1
        batch%steps(along) = 0
        batch%extents(3) = section%extents(along)
        batch%steps(3) = section%steps(along)
        A = wrap_matrix(batch)
    end function

    type(yoke_matrix) function wrap_repeated(section, count) result(A)
        type(yoke_item), intent(in), target :: section
        class(*), intent(in) :: count
        type(yoke_item) :: batch
        batch = section
        batch%extents(3) = whole(count)
        A = wrap_matrix(batch)
    end function

    type(yoke_matrix) function wrap_list(items) result(A)
        type(yoke_item), intent(in), target :: items(:)
        integer(c_int) :: type, layout
        integer :: i, fault
        character(200) :: reason
        type = YOKE_F64
        if (size(items) > 0) type = items(1)%type
        layout = YOKE_COL_MAJOR
        if (all(fault_of(items, YOKE_ROW_MAJOR) == SOUND) .and. any(layout_of(items) /= layout)) &
            layout = YOKE_ROW_MAJOR
        do i = 1, size(items)
            fault = fault_of(items(i), layout)
            if (fault /= SOUND) then
                write (reason, '(a, i0, 2a)') 'in items(', i, '), ', FAULTS(fault)
            else if (items(i)%type /= type) then
                write (reason, '(a, i0, a)') 'items(', i, ') and items(1) differ in type'
            else
                cycle
            end if
            A = yoke_invalid_matrix(reason)
            return
        end do
        A = yoke_wrap_pointers(type, layout, [items%extents(1)], [items%extents(2)], &
                               [(items(i)%first, i=1, size(items))], ld_of(items, layout))
    end function

    type(yoke_matrix) function wrap_sparse(m, n, row_starts, columns, values, base) result(A)
        class(*), intent(in) :: m, n
        type(yoke_item), intent(in), target :: row_starts, columns, values
        integer, intent(in), optional :: base
        type(yoke_item) :: arrays(3)
        integer(c_int) :: first_index
        character(200) :: reason
        arrays = [row_starts, columns, values]
        first_index = 1
        if (present(base)) first_index = int(base, c_int)
        if (any(arrays%fault /= SOUND)) then
            reason = FAULTS(maxval(arrays%fault))
        else if (any(arrays%steps(1) > 1)) then
            reason = 'row_starts, columns and values must each be contiguous'
        else if (whole(m) >= 0 .and. row_starts%extents(1) - 1 /= whole(m)) then
            write (reason, '(2(a, i0))') 'row_starts has ', row_starts%extents(1), &
                ' entries, but must have one more than m, which is ', whole(m)
        else if (columns%extents(1) /= values%extents(1)) then
            write (reason, '(2(a, i0))') 'columns has ', columns%extents(1), &
                ' entries, but values has ', values%extents(1)
        else
            A = yoke_wrap_csr(values%type, columns%type, first_index, m, n, values%extents(1), &
                              row_starts%first, columns%first, values%first)
            return
        end if
        A = yoke_invalid_matrix(reason)
    end function
end module yoke_impl_sections
