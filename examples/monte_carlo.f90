! Variational Monte Carlo for free fermions in a box from 0 to pi. Each walker's wave function is a
! Slater determinant. There are two groups of walkers: Yoke computes one while the program moves the
! other and fills its matrices. The determinants and the energy are known exactly, so it checks them.
!
!     gfortran monte_carlo.f90 $(pkg-config --cflags --libs yoke-fortran)
!     ./a.out [--wait] [ELECTRONS [WALKERS [STEPS]]]
!
! With --wait it waits after every call, to show what the overlap is worth.
module slater_tasks
    use, intrinsic :: iso_fortran_env, only: dp => real64
    use yoke
    implicit none

contains

    ! phi(i, j) = sin(j x(i)): orbital j at electron i.
    pure subroutine orbitals(x, phi)
        real(dp), intent(in) :: x(:)
        real(dp), intent(out) :: phi(:, :)
        real(dp) :: twice_cos(size(x))
        integer :: j
        twice_cos = 2*cos(x)
        phi(:, 1) = sin(x)
        if (size(x) > 1) phi(:, 2) = twice_cos*phi(:, 1)
        do j = 3, size(x)
            phi(:, j) = twice_cos*phi(:, j - 1) - phi(:, j - 2)
        end do
    end subroutine

    recursive subroutine log_determinants(task)
        type(yoke_task), intent(in) :: task
        real(dp), pointer :: lu(:, :, :), log_psi(:)
        integer :: w, i
        call yoke_task_data(task, 1, lu)
        call yoke_task_data(task, 2, log_psi)
        do w = 1, size(lu, 3)
            log_psi(w) = sum([(log(abs(lu(i, i, w))), i=1, size(lu, 1))])
        end do
    end subroutine

    ! -(laplacian of psi) / (2 psi), from the inverse and the orbitals' second derivatives.
    recursive subroutine local_energies(task)
        type(yoke_task), intent(in) :: task
        real(dp), pointer :: inverse(:, :, :), x(:, :), energy(:)
        real(dp), allocatable :: phi(:, :)
        integer :: w, j
        call yoke_task_data(task, 1, inverse)
        call yoke_task_data(task, 2, x)
        call yoke_task_data(task, 3, energy)
        allocate (phi(size(x, 1), size(x, 1)))
        do w = 1, size(inverse, 3)
            call orbitals(x(:, w), phi)
            energy(w) = sum([(j**2*dot_product(inverse(j, :, w), phi(:, j)), j=1, size(x, 1))])/2
        end do
    end subroutine
end module

program monte_carlo
    use, intrinsic :: iso_fortran_env, only: int64, error_unit
    use slater_tasks
    implicit none

    type :: walker_group
        real(dp), allocatable :: x(:, :), log_psi(:), energy(:)
        real(dp), allocatable :: trial_x(:, :), trial_log_psi(:), trial_energy(:)
        real(dp), pointer :: slater(:, :, :)
        type(yoke_matrix) :: positions, S, pivots, log_psis, energies
        type(yoke_future) :: done
    end type

    real(dp), parameter :: PI = acos(-1.0_dp)
    type(walker_group), target, asynchronous :: groups(2)
    integer :: n = 64, walkers = 512, steps = 50, step, g
    integer(int64) :: accepted = 0, start, finish, rate
    logical :: waiting = .false., right
    character(12) :: seconds

    call read_arguments()
    call random_init(repeatable=.true., image_distinct=.false.)
    do g = 1, 2 ! the first trial is always accepted, and is not timed
        call create(groups(g))
        call propose(groups(g))
        call accept(groups(g))
    end do

    accepted = 0
    call system_clock(start, rate)
    do step = 0, steps
        do g = 1, 2
            if (step > 0) call accept(groups(g))
            if (step < steps) call propose(groups(g))
        end do
    end do
    call system_clock(finish)

    right = is_right(groups(1)) .and. is_right(groups(2))
    write (seconds, '(f12.3)') real(finish - start, dp)/rate
    print '(3(i0, a), 4a)', steps, ' steps of 2 x ', walkers, ' walkers with ', n, ' electrons: ', &
        trim(adjustl(seconds)), ' s (', merge('right', 'WRONG', right), ')'
    print '(a, f0.3, a, i0, a)', '  energy ', sum(groups(1)%energy + groups(2)%energy)/walkers/2, &
        ', with ', 50*accepted/steps/walkers, '% of the moves accepted'
    do g = 1, 2
        call destroy(groups(g))
    end do
    if (.not. right) stop 1

contains

    subroutine create(group)
        type(walker_group), target, asynchronous, intent(inout) :: group
        integer :: i
        call yoke_malloc(group%slater, n, n, walkers)
        if (.not. associated(group%slater)) call give_up(yoke_last_message(), 1)
        group%x = spread([(i*PI/(n + 1), i=1, n)], 2, walkers)
        allocate (group%log_psi(walkers), source=-huge(PI)/4)
        allocate (group%trial_x(n, walkers))
        allocate (group%energy(walkers), group%trial_log_psi(walkers), group%trial_energy(walkers))
        group%S = yoke_wrap(group%slater)
        group%positions = yoke_wrap_batch(group%trial_x)
        group%log_psis = yoke_wrap_batch(group%trial_log_psi)
        group%energies = yoke_wrap_batch(group%trial_energy)
        group%pivots = yoke_new_batch(YOKE_I32, n, 1, walkers)
    end subroutine

    ! Moves every electron a little, and returns while Yoke evaluates the trial.
    subroutine propose(group)
        type(walker_group), target, asynchronous, intent(inout) :: group
        integer :: w
        call random_number(group%trial_x)
        group%trial_x = group%x + (group%trial_x - 0.5_dp)*PI/(n + 1)/sqrt(real(n, dp))
        do w = 1, walkers
            call orbitals(group%trial_x(:, w), group%slater(:, :, w))
        end do

        call chain(group, yoke_getrf(group%S, group%pivots))
        call chain(group, yoke_submit('determinants', YOKE_EACH_CHUNK, log_determinants, &
                                      [group%S, group%log_psis], [YOKE_READ, YOKE_WRITE]))
        call chain(group, yoke_getri(group%S, group%pivots))
        call chain(group, yoke_submit('energies', YOKE_EACH_CHUNK, local_energies, &
                                      [group%S, group%positions, group%energies], &
                                      [YOKE_READ, YOKE_READ, YOKE_WRITE]))
    end subroutine

    ! Only the last future is kept: it is ready after the others, and a failure reaches it.
    subroutine chain(group, future)
        type(walker_group), target, asynchronous, intent(inout) :: group
        type(yoke_future), intent(in) :: future
        call yoke_release(group%done)
        group%done = future
        if (waiting) call yoke_wait(future)
    end subroutine

    ! Metropolis's rule, for the density psi**2.
    subroutine accept(group)
        type(walker_group), target, asynchronous, intent(inout) :: group
        real(dp) :: chance
        integer :: w, status
        call yoke_wait(group%done, status)
        if (status /= YOKE_OK) call give_up(yoke_message(group%done), 1)
        do w = 1, walkers
            call random_number(chance)
            if (log(1 - chance) > 2*(group%trial_log_psi(w) - group%log_psi(w))) cycle
            group%x(:, w) = group%trial_x(:, w)
            group%log_psi(w) = group%trial_log_psi(w)
            group%energy(w) = group%trial_energy(w)
            accepted = accepted + 1
        end do
    end subroutine

    ! The determinant is Vandermonde's, in cos(x). Every walker of an eigenstate has its energy.
    logical function is_right(group)
        type(walker_group), intent(in) :: group
        real(dp) :: exact, c(n)
        integer :: w, i
        exact = sum([(real(i, dp)**2, i=1, n)])/2
        is_right = all(abs(group%energy/exact - 1) < 1e-6_dp)
        do w = 1, walkers
            c = cos(group%x(:, w))
            exact = sum(log(abs(sin(group%x(:, w))))) + &
                    sum([(sum(log(2*abs(c(i) - c(:i - 1)))), i=2, n)])
            is_right = is_right .and. abs(group%log_psi(w) - exact) < 1e-6_dp*n
        end do
    end function

    subroutine destroy(group)
        type(walker_group), target, asynchronous, intent(inout) :: group
        call yoke_release(group%done)
        call yoke_unwrap([group%positions, group%S, group%pivots, group%log_psis, group%energies])
        call yoke_free(group%slater)
    end subroutine

    subroutine read_arguments()
        character(*), parameter :: USAGE = 'usage: monte_carlo [--wait] '// &
            '[ELECTRONS [WALKERS [STEPS]]], each from 1 to 999999'
        character(8) :: word
        integer :: sizes(3), given, i
        sizes = [n, walkers, steps]
        given = 0
        do i = 1, command_argument_count()
            call get_command_argument(i, word)
            if (word == '--wait') then
                waiting = .true.
                cycle
            end if
            if (given == 3 .or. len_trim(word) > 6 .or. verify(trim(word), '0123456789') > 0 .or. &
                scan(word, '123456789') == 0) call give_up(USAGE, 2)
            given = given + 1
            read (word, *) sizes(given)
        end do
        n = sizes(1)
        walkers = sizes(2)
        steps = sizes(3)
    end subroutine

    subroutine give_up(message, code)
        character(*), intent(in) :: message
        integer, intent(in) :: code
        write (error_unit, '(a)') message
        stop code
    end subroutine
end program
