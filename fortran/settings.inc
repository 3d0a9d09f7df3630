! Settings, labels, the profile, and what the engine says of itself.
module yoke_impl_settings
    use, intrinsic :: iso_c_binding
    use yoke_impl_conversions
    use yoke_impl_handles
    implicit none
    private
    public :: yoke_set, yoke_set_local, yoke_get, yoke_label, yoke_region_begin, yoke_region_end
    public :: yoke_profile, yoke_profile_value, yoke_version, yoke_gpu_count, yoke_describe
    public :: yoke_routes, yoke_tune_file, yoke_counter, yoke_trim

    abstract interface
        integer(c_int) function setter(name, value) bind(C)
            import
            character(kind=c_char), intent(in) :: name(*), value(*)
        end function
        real(c_double) function number_by_name(name) bind(C)
            import
            character(kind=c_char), intent(in) :: name(*)
        end function
        type(c_ptr) function text_of_engine() bind(C)
            import
        end function
        integer(c_int) function int_of_engine() bind(C)
            import
        end function
    end interface
    procedure(setter), bind(C, name='yoke_set') :: c_set
    procedure(setter), bind(C, name='yoke_set_local') :: c_set_local
    procedure(number_by_name), bind(C, name='yoke_profile_value') :: c_profile_value
    procedure(number_by_name), bind(C, name='yoke_counter') :: c_counter
    procedure(text_of_engine), bind(C, name='yoke_profile') :: c_profile
    procedure(text_of_engine), bind(C, name='yoke_version') :: c_version
    procedure(text_of_engine), bind(C, name='yoke_describe') :: c_describe
    procedure(text_of_engine), bind(C, name='yoke_routes') :: c_routes
    procedure(text_of_engine), bind(C, name='yoke_tune_file') :: c_tune_file
    procedure(int_of_engine), bind(C, name='yoke_region_end') :: c_region_end
    procedure(int_of_engine), bind(C, name='yoke_trim') :: c_trim
    procedure(int_of_engine), bind(C, name='yoke_gpu_count') :: c_gpu_count

    interface
        ! Called pure so that it can give a result its length: see conversions.inc.
        pure type(c_ptr) function c_get(name) bind(C, name='yoke_get')
            import
            character(kind=c_char), intent(in) :: name(*)
        end function
        type(c_ptr) function c_label(future, label) bind(C, name='yoke_label')
            import
            type(c_ptr), value :: future
            character(kind=c_char), intent(in) :: label(*)
        end function
        integer(c_int) function c_region_begin(label) bind(C, name='yoke_region_begin')
            import
            character(kind=c_char), intent(in) :: label(*)
        end function
        subroutine c_free(memory) bind(C, name='free')
            import
            type(c_ptr), value :: memory
        end subroutine
    end interface

contains

    subroutine yoke_set(name, value, status)
        character(*), intent(in) :: name, value
        integer, intent(out), optional :: status
        call give(c_set(c_string(name), c_string(value)), status)
    end subroutine

    subroutine yoke_set_local(name, value, status)
        character(*), intent(in) :: name, value
        integer, intent(out), optional :: status
        call give(c_set_local(c_string(name), c_string(value)), status)
    end subroutine

    pure integer function setting_length(name)
        character(*), intent(in) :: name
        setting_length = length_of(c_get(c_string(name)))
    end function

    function yoke_get(name) result(text)
        character(*), intent(in) :: name
        character(setting_length(name)) :: text
        call copy_string(c_get(c_string(name)), text)
    end function

    type(yoke_future) function yoke_label(future, label) result(same)
        type(yoke_future), intent(in) :: future
        character(*), intent(in) :: label
        same%handle = c_label(future%handle, c_string(label))
    end function

    subroutine yoke_region_begin(label, status)
        character(*), intent(in) :: label
        integer, intent(out), optional :: status
        call give(c_region_begin(c_string(label)), status)
    end subroutine

    subroutine yoke_region_end(status)
        integer, intent(out), optional :: status
        call give(c_region_end(), status)
    end subroutine

    subroutine yoke_trim(status)
        integer, intent(out), optional :: status
        call give(c_trim(), status)
    end subroutine

    real(c_double) function yoke_profile_value(name)
        character(*), intent(in) :: name
        yoke_profile_value = c_profile_value(c_string(name))
    end function

    real(c_double) function yoke_counter(name)
        character(*), intent(in) :: name
        yoke_counter = c_counter(c_string(name))
    end function

    integer function yoke_gpu_count()
        yoke_gpu_count = c_gpu_count()
    end function

    function yoke_version() result(text)
        character(:), allocatable :: text
        call borrow(c_version(), text)
    end function

    function yoke_tune_file() result(text)
        character(:), allocatable :: text
        call borrow(c_tune_file(), text)
    end function

    function yoke_profile() result(text)
        character(:), allocatable :: text
        call take(c_profile(), text)
    end function

    function yoke_describe() result(text)
        character(:), allocatable :: text
        call take(c_describe(), text)
    end function

    function yoke_routes() result(text)
        character(:), allocatable :: text
        call take(c_routes(), text)
    end function

    subroutine borrow(string, text)
        type(c_ptr), intent(in) :: string
        character(:), allocatable, intent(out) :: text
        integer :: length
        length = length_of(string)
        allocate (character(length) :: text)
        call copy_string(string, text)
    end subroutine

    subroutine take(string, text)
        type(c_ptr), intent(in) :: string
        character(:), allocatable, intent(out) :: text
        call borrow(string, text)
        call c_free(string)
    end subroutine
end module yoke_impl_settings
