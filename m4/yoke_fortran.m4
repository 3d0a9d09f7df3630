# YOKE_FORTRAN: a compiler for the Fortran module, which is optional. Sets the conditional
# WITH_FORTRAN, and leaves FC empty without it. It comes before LT_INIT.
AC_DEFUN([YOKE_FORTRAN_OPTION], [
  AC_ARG_WITH([fortran], [AS_HELP_STRING([--without-fortran],
    [leave out the Fortran module; by default it is built if FC, or a compiler on PATH, can])])
  AS_IF([test "$with_fortran" = no], [FC=no])
])

AC_DEFUN([YOKE_FORTRAN], [
  AC_REQUIRE([YOKE_FORTRAN_OPTION])
  AC_REQUIRE([AC_PROG_FC])
  have_fortran=no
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

  AS_IF([test "$have_fortran" = yes], [
    AC_FC_MODULE_FLAG
    AC_FC_MODULE_OUTPUT_FLAG
    # Several threads may be in one procedure, which gfortran does not assume by itself.
    AS_IF([test "$ac_cv_fc_compiler_gnu" = yes && $FC --version | grep GNU >/dev/null],
      [FORTRAN_FLAGS='-std=f2018 -fimplicit-none -frecursive -Wall -Wextra $(WERROR)'])
    AC_CONFIG_FILES([fortran/yoke-fortran.pc])
    fortran_summary=$FC
  ], [test "$with_fortran" = yes], [
    AC_MSG_ERROR([--with-fortran needs a Fortran 2018 compiler (gfortran). Name it in FC.])
  ], [
    FC=
    fortran_summary="no: the Fortran module needs a Fortran 2018 compiler (the package gfortran)"
    test "$with_fortran" != no || fortran_summary=no
  ])
  AC_SUBST([FORTRAN_FLAGS])
  AM_CONDITIONAL([WITH_FORTRAN], [test "$have_fortran" = yes])
])
