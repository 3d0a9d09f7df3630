! Runs the tests of the Fortran module, with tiles so small that every matrix is cut.
program suite
    use support
    use test_arrays, only: arrays
    use test_futures, only: futures
    use test_operations, only: operations
    use test_settings, only: settings
    use test_tasks, only: tasks
    implicit none
    call yoke_set('tile', '3')
    call arrays()
    call operations()
    call futures()
    call tasks()
    call settings()
    print '(2(i0, a))', passed, ' checks hold, and ', failed, ' do not'
    if (failed > 0) stop 1
end program
