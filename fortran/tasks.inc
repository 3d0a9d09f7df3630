! The user's tasks: submitting one, and what it may ask while it runs.
module yoke_impl_tasks
    use, intrinsic :: iso_c_binding
    use yoke_impl_callbacks, only: parcel, contents, free_after
    use yoke_impl_constants
    use yoke_impl_conversions
    use yoke_impl_copies, only: part_copy, put_back
    use yoke_impl_handles
    use yoke_impl_matrices, only: yoke_invalid_matrix, yoke_unwrap
    implicit none
    private
    public :: yoke_task, yoke_task_function, yoke_cuda_function, yoke_submit, yoke_task_argument
    public :: yoke_task_data, yoke_task_type, yoke_task_layout, yoke_task_rows, yoke_task_cols
    public :: yoke_task_ld, yoke_task_stride, yoke_task_count
    public :: yoke_task_first_row, yoke_task_first_col, yoke_task_first_item
    public :: yoke_task_fail, yoke_task_fail_item, yoke_in_task, copy_for

    integer, parameter :: MOST_MATRICES = 8

    ! typed.inc adds the forms that give array pointers.
    interface yoke_task_data
        module procedure task_address
    end interface

    type :: yoke_task
        type(c_ptr) :: handle = c_null_ptr
        integer, private :: matrices = huge(1) ! in a task that C submitted, only C knows
        type(parcel), pointer, private :: sent => null()
        type(part_copy), pointer, private :: copies(:) => null() ! only on the cores
    end type

    abstract interface
        subroutine yoke_task_function(task)
            import
            type(yoke_task), intent(in) :: task
        end subroutine
        subroutine yoke_cuda_function(task, stream)
            import
            type(yoke_task), intent(in) :: task
            type(c_ptr), intent(in) :: stream
        end subroutine
    end interface

    ! C copies its bytes, so it holds nothing allocatable.
    type :: submission
        procedure(yoke_task_function), pointer, nopass :: on_cores => null()
        procedure(yoke_cuda_function), pointer, nopass :: on_gpu => null()
        type(parcel), pointer :: sent => null()
        integer :: matrices = 0
        logical :: is_output(MOST_MATRICES) = .false.
    end type

    abstract interface
        integer(c_int) function option_of_part(task, i) bind(C)
            import
            type(c_ptr), value :: task
            integer(c_int), value :: i
        end function
        integer(c_int64_t) function size_of_part(task, i) bind(C)
            import
            type(c_ptr), value :: task
            integer(c_int), value :: i
        end function
        integer(c_int64_t) function start_of_parts(task) bind(C)
            import
            type(c_ptr), value :: task
        end function
    end interface
    procedure(option_of_part), bind(C, name='yoke_task_type') :: c_task_type
    procedure(option_of_part), bind(C, name='yoke_task_layout') :: c_task_layout
    procedure(size_of_part), bind(C, name='yoke_task_rows') :: c_task_rows
    procedure(size_of_part), bind(C, name='yoke_task_cols') :: c_task_cols
    procedure(size_of_part), bind(C, name='yoke_task_ld') :: c_task_ld
    procedure(size_of_part), bind(C, name='yoke_task_stride') :: c_task_stride
    procedure(size_of_part), bind(C, name='yoke_task_count') :: c_task_count
    procedure(start_of_parts), bind(C, name='yoke_task_first_row') :: c_task_first_row
    procedure(start_of_parts), bind(C, name='yoke_task_first_col') :: c_task_first_col
    procedure(start_of_parts), bind(C, name='yoke_task_first_item') :: c_task_first_item

    interface
        type(c_ptr) function c_submit(name, split, on_cores, on_gpu, argument, argument_bytes, &
                                      count, matrices, access) bind(C, name='yoke_submit')
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: split, count
            type(c_funptr), value :: on_cores, on_gpu
            type(c_ptr), value :: argument
            integer(c_size_t), value :: argument_bytes
            type(c_ptr), intent(in) :: matrices(*)
            integer(c_int), intent(in) :: access(*)
        end function
        type(c_ptr) function c_task_data(task, i) bind(C, name='yoke_task_data')
            import
            type(c_ptr), value :: task
            integer(c_int), value :: i
        end function
        subroutine c_task_fail(task, message) bind(C, name='yoke_task_fail')
            import
            type(c_ptr), value :: task
            character(kind=c_char), intent(in) :: message(*)
        end subroutine
        subroutine c_task_fail_item(task, item, message) bind(C, name='yoke_task_fail_item')
            import
            type(c_ptr), value :: task
            integer(c_int64_t), value :: item
            character(kind=c_char), intent(in) :: message(*)
        end subroutine
        logical(c_bool) function c_in_task() bind(C, name='yoke_in_task')
            import
        end function
    end interface

contains

    type(yoke_future) function yoke_submit(name, split, on_cores, matrices, access, argument, &
                                           on_gpu) result(future)
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: split
        procedure(yoke_task_function), optional :: on_cores
        type(yoke_matrix), intent(in) :: matrices(:)
        integer(c_int), intent(in) :: access(:)
        class(*), intent(in), target, optional :: argument
        procedure(yoke_cuda_function), optional :: on_gpu
        type(submission), target :: work
        type(yoke_matrix) :: refusal
        integer :: paired
        if (present(on_cores)) work%on_cores => on_cores
        if (present(on_gpu)) work%on_gpu => on_gpu
        if (size(matrices) /= size(access)) then
            ! Matrices with an access are still passed, so that the outputs among them get the error.
            paired = min(size(matrices), size(access), MOST_MATRICES - 1)
            refusal = yoke_invalid_matrix('matrices and access must have one length')
            future = submit(name, split, work, [matrices(:paired), refusal], &
                            [access(:paired), YOKE_READ])
            call yoke_unwrap(refusal)
            return
        end if
        if (present(argument)) then
            allocate (work%sent)
            allocate (work%sent%argument, source=argument)
        end if
        work%matrices = min(size(matrices), MOST_MATRICES) ! C refuses more
        work%is_output(:work%matrices) = access(:work%matrices) == YOKE_WRITE .or. &
                                         access(:work%matrices) == YOKE_READ_WRITE .or. &
                                         access(:work%matrices) == YOKE_SUM
        future = submit(name, split, work, matrices, access)
        if (present(argument)) call free_after(future, work%sent)
    end function

    type(yoke_future) function submit(name, split, work, matrices, access) result(future)
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: split, access(:)
        type(submission), intent(in), target :: work
        type(yoke_matrix), intent(in) :: matrices(:)
        type(c_funptr) :: on_cores, on_gpu
        type(c_ptr) :: handles(size(matrices))
        on_cores = c_null_funptr
        on_gpu = c_null_funptr
        if (associated(work%on_cores)) on_cores = c_funloc(run_on_cores)
        if (associated(work%on_gpu)) on_gpu = c_funloc(run_on_gpu)
        handles = matrices%handle
        future%handle = c_submit(c_string(name), split, on_cores, on_gpu, c_loc(work), &
                                 bytes_of(work), size(handles, kind=c_int), handles, access)
    end function

    ! Measuring `submission` at compile time makes gfortran 12 record its c_ptr dummies as integers.
    integer(c_size_t) function bytes_of(thing)
        class(*), intent(in) :: thing
        bytes_of = storage_size(thing, c_size_t)/8
    end function

    recursive subroutine run_on_cores(handle, argument) bind(C, name='')
        type(c_ptr), value :: handle, argument
        type(submission), pointer :: work
        type(part_copy), target :: copies(MOST_MATRICES)
        call c_f_pointer(argument, work)
        copies%is_output = work%is_output
        call work%on_cores(yoke_task(handle, work%matrices, work%sent, copies))
        call put_back(copies)
    end subroutine

    recursive subroutine run_on_gpu(handle, stream, argument) bind(C, name='')
        type(c_ptr), value :: handle, stream, argument
        type(submission), pointer :: work
        call c_f_pointer(argument, work)
        call work%on_gpu(yoke_task(handle, work%matrices, work%sent), stream)
    end subroutine

    ! For a valid i. It is disassociated where no copy can be made.
    function copy_for(task, i) result(copy)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        type(part_copy), pointer :: copy
        nullify (copy)
        if (associated(task%copies)) copy => task%copies(whole(i))
    end function

    function yoke_task_argument(task) result(argument)
        type(yoke_task), intent(in) :: task
        class(*), pointer :: argument
        argument => contents(task%sent)
    end function

    ! C's index of matrices(i). A bad one fails the task here, since C's message would count from 0.
    integer(c_int) function position(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        character(100) :: message
        position = -1
        if (whole(i) == NOT_WHOLE) then
            call yoke_task_fail(task, 'the index of a matrix must be an integer')
        else if (whole(i) < 1 .or. whole(i) > task%matrices) then
            write (message, '(2(a, i0))') 'it asked for matrices(', whole(i), &
                '), but they are counted from 1 to ', task%matrices
            call yoke_task_fail(task, message)
        else
            position = int(from_zero(i), c_int)
        end if
    end function

    subroutine task_address(task, i, memory)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        type(c_ptr), intent(out) :: memory
        memory = c_task_data(task%handle, position(task, i))
    end subroutine

    integer(c_int) function yoke_task_type(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_type = c_task_type(task%handle, position(task, i))
    end function

    integer(c_int) function yoke_task_layout(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_layout = c_task_layout(task%handle, position(task, i))
    end function

    integer(c_int64_t) function yoke_task_rows(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_rows = c_task_rows(task%handle, position(task, i))
    end function

    integer(c_int64_t) function yoke_task_cols(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_cols = c_task_cols(task%handle, position(task, i))
    end function

    integer(c_int64_t) function yoke_task_ld(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_ld = c_task_ld(task%handle, position(task, i))
    end function

    integer(c_int64_t) function yoke_task_stride(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_stride = c_task_stride(task%handle, position(task, i))
    end function

    integer(c_int64_t) function yoke_task_count(task, i)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: i
        yoke_task_count = c_task_count(task%handle, position(task, i))
    end function

    integer(c_int64_t) function yoke_task_first_row(task)
        type(yoke_task), intent(in) :: task
        yoke_task_first_row = c_task_first_row(task%handle) + 1
    end function

    integer(c_int64_t) function yoke_task_first_col(task)
        type(yoke_task), intent(in) :: task
        yoke_task_first_col = c_task_first_col(task%handle) + 1
    end function

    integer(c_int64_t) function yoke_task_first_item(task)
        type(yoke_task), intent(in) :: task
        yoke_task_first_item = c_task_first_item(task%handle) + 1
    end function

    subroutine yoke_task_fail(task, message)
        type(yoke_task), intent(in) :: task
        character(*), intent(in) :: message
        call c_task_fail(task%handle, c_string(message))
    end subroutine

    subroutine yoke_task_fail_item(task, item, message)
        type(yoke_task), intent(in) :: task
        class(*), intent(in) :: item
        character(*), intent(in) :: message
        call c_task_fail_item(task%handle, from_zero(item), c_string(message))
    end subroutine

    logical function yoke_in_task()
        yoke_in_task = c_in_task()
    end function
end module yoke_impl_tasks
