# YOKE_MPI: libyoke_mpi, if StarPU has its MPI library and there is an MPI. Sets MPI_CFLAGS, MPI_LIBS,
# STARPU_MPI_LIBS, MPI_OPTION and the conditional WITH_MPI.
AC_DEFUN([YOKE_MPI], [
  AC_REQUIRE([YOKE_STARPU])
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi=MPICC],
    [the compiler of the MPI that StarPU was built with (default mpicc); no leaves out libyoke_mpi])])
  have_mpi=no
  mpi_summary="no: it needs mpicc (the package libopenmpi-dev), and a StarPU that was built with it"
  AS_CASE([$with_mpi], [yes|""], [MPICC=mpicc], [MPICC=$with_mpi])
  AS_IF([test "$with_mpi" = no], [mpi_summary=no],
    [$PKG_CONFIG --exists starpumpi-1.4 && mpi_command=`$MPICC -show 2>/dev/null`], [have_mpi=yes],
    [test -n "$with_mpi"], [AC_MSG_ERROR([--with-mpi needs '$MPICC -show' to work, and starpumpi-1.4.])])
  AS_IF([test "$have_mpi" = yes], [
    # The wrapper's own flags, so that one compiler builds everything.
    for word in $mpi_command; do
      AS_CASE([$word],
        [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${word@%:@-I}"],
        [-D*], [MPI_CFLAGS="$MPI_CFLAGS $word"],
        [-L*|-l*|-Wl,*], [MPI_LIBS="$MPI_LIBS $word"])
    done
    STARPU_MPI_LIBS=`$PKG_CONFIG --libs starpumpi-1.4`
    mpi_summary=$MPICC
    AC_CONFIG_FILES([packaging/yoke-mpi.pc])
  ], [MPICC=no])
  AC_SUBST([MPI_CFLAGS])
  AC_SUBST([MPI_LIBS])
  AC_SUBST([STARPU_MPI_LIBS])
  AC_SUBST([MPI_OPTION], [--with-mpi=$MPICC])
  AM_CONDITIONAL([WITH_MPI], [test "$have_mpi" = yes])
])
