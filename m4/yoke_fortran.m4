# YOKE_FORTRAN: a compiler for the Fortran module, which is optional. Sets the conditionals
# WITH_FORTRAN and HAVE_MPI_F08, and leaves FC empty without it. It comes before LT_INIT.
AC_DEFUN([YOKE_FORTRAN_OPTION], [
  AC_ARG_WITH([fortran], [AS_HELP_STRING([--without-fortran],
    [leave out the Fortran module; by default it is built if FC, or a compiler on PATH, can])])
  AS_IF([test "$with_fortran" = no], [FC=no])
])

# YOKE_MPI_F08: MPI's own Fortran modules, which the module yoke_mpi does not need, but its example and
# its tests do. Sets MPIFC, MPI_FCFLAGS, MPI_FCLIBS and have_mpi_f08.
AC_DEFUN([YOKE_MPI_F08], [
  AC_ARG_VAR([MPIFC], [MPI's Fortran compiler, for an example and tests (default: mpifort, beside mpicc)])
  AS_IF([test -z "$MPIFC"], [AS_CASE([$with_mpi],
    [yes|""], [MPIFC=mpifort],
    [*mpicc*], [MPIFC=`echo "$with_mpi" | sed 's/\(.*\)mpicc/\1mpifort/'`])])
  AS_IF([test "$with_mpi" != no && test -n "$MPIFC" && mpifc_command=`$MPIFC -show 2>/dev/null`], [
    for word in $mpifc_command; do
      AS_CASE([$word],
        [-I*], [MPI_FCFLAGS="$MPI_FCFLAGS $word"],
        [-L*|-l*|-Wl,*], [MPI_FCLIBS="$MPI_FCLIBS $word"])
    done
    yoke_saved_fcflags=$FCFLAGS yoke_saved_libs=$LIBS
    FCFLAGS="$MPI_FCFLAGS $FCFLAGS" LIBS="$MPI_FCLIBS $LIBS"
    AC_LANG_PUSH([Fortran])
    AC_MSG_CHECKING([whether $FC can use the mpi_f08 of $MPIFC])
    AC_LINK_IFELSE([[
      program probe
      use mpi_f08
      call MPI_Finalize()
      end]], [have_mpi_f08=yes])
    AC_MSG_RESULT([$have_mpi_f08])
    AC_LANG_POP([Fortran])
    FCFLAGS=$yoke_saved_fcflags LIBS=$yoke_saved_libs
  ])
  AC_SUBST([MPI_FCFLAGS])
  AC_SUBST([MPI_FCLIBS])
])

AC_DEFUN([YOKE_FORTRAN], [
  AC_REQUIRE([YOKE_FORTRAN_OPTION])
  AC_REQUIRE([AC_PROG_FC])
  have_fortran=no have_mpi_f08=no
  AS_IF([test -n "$FC" && test "$FC" != no], [
    AC_LANG_PUSH([Fortran])
    AC_MSG_CHECKING([whether $FC links Fortran 2018])
    AC_LINK_IFELSE([[
      program probe
      use, intrinsic :: iso_c_binding
      implicit none (type, external)
      class(*), allocatable :: number
      allocate (number, source=1_c_int64_t)
      print *, storage_size(number)
      end]], [have_fortran=yes])
    AC_MSG_RESULT([$have_fortran])
    AC_LANG_POP([Fortran])
  ])

  # gfortran 8 and 9 compile the module, but its tests then fail on sections of arrays, or crash.
  AS_IF([test "$have_fortran" = yes && $FC --version | grep '^GNU Fortran' >/dev/null],
    [AS_CASE([`$FC -dumpversion`], [[[1-9]]|[[1-9]].*|10|10.*], [have_fortran=no])])

  AS_IF([test "$have_fortran" = yes], [
    AC_FC_MODULE_FLAG
    AC_FC_MODULE_OUTPUT_FLAG
    # Several threads may be in one procedure, which gfortran does not assume by itself.
    AS_IF([test "$ac_cv_fc_compiler_gnu" = yes && $FC --version | grep GNU >/dev/null],
      [FORTRAN_FLAGS='-std=f2018 -fimplicit-none -frecursive -Wall -Wextra $(WERROR)'])
    YOKE_MPI_F08
    AC_CONFIG_FILES([fortran/yoke-fortran.pc fortran/yoke-mpi-fortran.pc])
    fortran_summary=$FC
  ], [test "$with_fortran" = yes], [
    AC_MSG_ERROR([--with-fortran needs a Fortran 2018 compiler (gfortran 11 or later). Name it in FC.])
  ], [
    FC=
    fortran_summary="no: the Fortran module needs a Fortran 2018 compiler (the package gfortran, 11 or later)"
    test "$with_fortran" != no || fortran_summary=no
  ])
  AC_SUBST([FORTRAN_FLAGS])
  AM_CONDITIONAL([WITH_FORTRAN], [test "$have_fortran" = yes])
  AM_CONDITIONAL([HAVE_MPI_F08], [test "$have_mpi_f08" = yes])
])
