# YOKE_CHECK: the test framework, which only `make check` needs.
AC_DEFUN([YOKE_CHECK], [
  PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes check_summary=yes],
    [have_check=no check_summary="no: make check needs Check (the package check)"])
  AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
])
