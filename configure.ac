AC_PREREQ([2.69])
AC_INIT([Yoke], [0.1.0], [], [yoke])
AC_CONFIG_SRCDIR([include/yoke.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_OPENMP
YOKE_CXX
AM_PROG_AR
YOKE_FORTRAN
# Whatever the linker's default, LD_LIBRARY_PATH overrides the folders that Yoke's files name, and the
# programs in .libs can run one another.
LDFLAGS="$LDFLAGS -Wl,--enable-new-dtags"
LT_INIT([disable-static disable-fast-install])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_WITH([runpath], [AS_HELP_STRING([--with-runpath=DIR:DIR],
  [where Yoke is to find its libraries at run time, if the loader does not look there])])
AS_CASE([$with_runpath], [no|""], [with_runpath=], [/*], [LDFLAGS="-Wl,-rpath,$with_runpath $LDFLAGS"],
  [AC_MSG_ERROR([--with-runpath needs absolute folders, not '$with_runpath'.])])

YOKE_REQUIRE([HWLOC], [hwloc >= 2.0], [libhwloc-dev])
YOKE_REQUIRE([JANSSON], [jansson >= 2.13], [libjansson-dev])
YOKE_OPENBLAS
YOKE_STARPU
YOKE_ICONV
YOKE_CUDA
# A linker with a sysroot, such as conda's, must be told where the libraries are that libyoke needs.
AC_SUBST([RPATH_LINK], [-Wl,-rpath-link,$STARPU_LIBDIR${CUDA_LIBDIR:+:$CUDA_LIBDIR}${with_runpath:+:$with_runpath}])
LDFLAGS="$LDFLAGS $RPATH_LINK"
YOKE_OPENCL
YOKE_MPI
YOKE_CHECK

AC_CONFIG_FILES([Makefile yoke.pc packaging/YokeConfig.cmake packaging/YokeConfigVersion.cmake])
AC_OUTPUT

AC_MSG_NOTICE([

Yoke $PACKAGE_VERSION
  prefix    $prefix
  StarPU    $starpu_summary
  CUDA      $cuda_summary
  OpenCL    $opencl_summary
  MPI       $mpi_summary
  OpenBLAS  $openblas_summary
  Fortran   $fortran_summary
  tests     $check_summary
  C++       $cxx_summary
])
