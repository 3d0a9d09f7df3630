# YOKE_OPENCL: the OpenCL back end, if StarPU has OpenCL and CLBlast's header is there. CLBlast itself is
# loaded when a device needs it. Sets OPENCL_CFLAGS, OPENCL_LIBS and the conditional WITH_OPENCL.
AC_DEFUN([YOKE_OPENCL], [
  AC_REQUIRE([YOKE_STARPU])
  AC_ARG_WITH([opencl], [AS_HELP_STRING([--without-opencl], [leave out the OpenCL back end])])
  opencl_summary="no: it needs a StarPU with OpenCL, and the package libclblast-dev"
  AS_IF([test "$with_opencl" = no], [opencl_summary=no], [test "$starpu_has_opencl" = yes],
    [AC_CHECK_HEADER([clblast_c.h], [
      OPENCL_CFLAGS="-DYOKE_WITH_OPENCL -DCL_TARGET_OPENCL_VERSION=120"
      OPENCL_LIBS="-lOpenCL -ldl"
      opencl_summary="with CLBlast"
    ], [], [AC_INCLUDES_DEFAULT])])
  AS_IF([test "$with_opencl" = yes && test -z "$OPENCL_LIBS"],
    [AC_MSG_ERROR([--with-opencl needs a StarPU with OpenCL, and clblast_c.h.])])
  AC_SUBST([OPENCL_CFLAGS])
  AC_SUBST([OPENCL_LIBS])
  AM_CONDITIONAL([WITH_OPENCL], [test -n "$OPENCL_LIBS"])
])
