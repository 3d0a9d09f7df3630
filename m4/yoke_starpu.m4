# YOKE_STARPU: StarPU 1.4, from --with-starpu, else the one that ./quickstart built, else the system's.
# Sets STARPU_CFLAGS, STARPU_LIBS, STARPU_LIBDIR, STARPU_BINDIR, FXT_LIBS, starpu_has_cuda,
# starpu_has_opencl, and STARPU_OPTION, with which another configure finds the same one.
AC_DEFUN([YOKE_STARPU], [
  AC_ARG_WITH([starpu], [AS_HELP_STRING([--with-starpu=PREFIX], [where StarPU 1.4 is installed])])
  AS_CASE([$with_starpu],
    [no], [AC_MSG_ERROR([Yoke cannot be built without StarPU.])],
    [yes|""], [starpu_prefix=`cd "$srcdir" && pwd`/.deps/starpu],
    [starpu_prefix=`cd "$with_starpu" 2>/dev/null && pwd`
     AS_IF([test ! -f "$starpu_prefix/lib/pkgconfig/starpu-1.4.pc" && test ! -f "$starpu_prefix/lib64/pkgconfig/starpu-1.4.pc"],
       [AC_MSG_ERROR([$with_starpu has no lib/pkgconfig/starpu-1.4.pc.])])])
  PKG_CONFIG_PATH="$starpu_prefix/lib/pkgconfig:$starpu_prefix/lib64/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
  export PKG_CONFIG_PATH
  PKG_CHECK_MODULES([STARPU], [starpu-1.4], [],
    [AC_MSG_ERROR([StarPU 1.4 was not found. Give --with-starpu=PREFIX, or run ./quickstart, which gets it.])])
  AS_IF([test -d "$starpu_prefix"], [AC_SUBST([STARPU_OPTION], [--with-starpu=$starpu_prefix])])
  # As system headers, since they use types that CUDA has deprecated.
  STARPU_CFLAGS=`echo " $STARPU_CFLAGS" | sed 's/ -I/ -isystem /g'`
  AC_SUBST([STARPU_LIBDIR], [`$PKG_CONFIG --variable=libdir starpu-1.4`])
  AC_SUBST([STARPU_BINDIR], [`$PKG_CONFIG --variable=prefix starpu-1.4`/bin])

  yoke_saved_cppflags=$CPPFLAGS
  CPPFLAGS="$STARPU_CFLAGS $CPPFLAGS"
  AC_CHECK_DECL([STARPU_USE_CUDA], [starpu_has_cuda=yes], [starpu_has_cuda=no],
    [#include <starpu_config.h>])
  AC_CHECK_DECL([STARPU_USE_OPENCL], [starpu_has_opencl=yes], [starpu_has_opencl=no],
    [#include <starpu_config.h>])
  AC_CHECK_DECL([STARPU_USE_FXT], [starpu_has_fxt=yes], [starpu_has_fxt=no],
    [#include <starpu_config.h>])
  CPPFLAGS=$yoke_saved_cppflags
  starpu_summary="`$PKG_CONFIG --modversion starpu-1.4` in $STARPU_LIBDIR"
  AS_IF([test "$starpu_has_fxt" = yes],
    [YOKE_REQUIRE([FXT], [fxt >= 0.3.13], [libfxt-dev])],
    [starpu_summary="$starpu_summary; it has no FxT, so yoke trace makes no Paje trace"])
])
