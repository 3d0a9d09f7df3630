! Strings in and out: settings, labels and reports.
module test_settings
    use support
    implicit none
    private
    public :: settings

contains

    subroutine settings()
        call values()
        call labels()
        call reports()
    end subroutine

    subroutine values()
        character(20) :: name = 'tile', value = '17'
        integer :: status
        call yoke_set(name, value, status)
        call check('set and get', yoke_get(name)//'.' == '17.' .and. status == YOKE_OK)
        call yoke_set_local(name, '9')
        call check('an override', yoke_get(name) == '9')
        call yoke_set_local(name, '  ')
        call check('blanks end it', yoke_get(name) == '17')
        call yoke_set(name, 'huge', status)
        call check('a bad value', index(yoke_last_message(), '"huge"') > 0 .and. &
                   status == YOKE_INVALID_ARGUMENT)
        call check('an unknown name', len(yoke_get('colour')) == 0)
    end subroutine

    ! tests/fortran/run looks for the label in the trace.
    subroutine labels()
        character(20) :: total = 'calls'
        type(yoke_matrix) :: A
        type(yoke_future) :: f, same
        integer :: status(3)
        call yoke_set('profile', '1')
        A = yoke_new(YOKE_F64, 4, 4)
        call yoke_region_begin('my region   ', status(1))
        f = yoke_laset(YOKE_ALL, 1, 2, A)
        same = yoke_label(f, 'my label   ')
        call check('label returns its future', c_associated(same%handle, f%handle))
        call finish(f)
        call yoke_region_end(status(2))
        call yoke_region_end(status(3))
        call check('regions', all(status == [YOKE_OK, YOKE_OK, YOKE_INVALID_ARGUMENT]))
        call yoke_unwrap(A)
        status = -1
        call yoke_trim(status(1))
        call check('trim', status(1) == YOKE_OK)
        call check('the profile', index(yoke_profile(), 'my region') > 0)
        call check('its totals', all(near([yoke_profile_value(total), yoke_profile_value('x')], &
                                          [1.0_dp, -1.0_dp])))
        call yoke_set('profile', '0')
    end subroutine

    subroutine reports()
        character(:), allocatable :: version, description
        version = yoke_version()
        description = yoke_describe()
        call check('the version', len(version) >= 5 .and. verify(version, '0123456789.') == 0)
        call check('describe', index(description, version) > 0)
        call check('gpu_count', yoke_gpu_count() == 0 .eqv. index(description, 'none in use') > 0)
        call check('routes', index(yoke_routes(), 'gemm') > 0)
        call check('tune_file', index(yoke_tune_file(), '/yoke/') > 0)
        call check('a counter', yoke_counter('cpu_tasks  ') + yoke_counter('gpu_tasks') > 0)
        call check('an unknown counter', yoke_counter('sheep') < 0)
    end subroutine
end module
