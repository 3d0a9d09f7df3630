# YOKE_CUDA: the toolkit, if StarPU was built with it. Sets NVCC, CUDA_CFLAGS, CUDA_LIBS, CUDA_LIBDIR,
# the conditional WITH_CUDA, and CUDA_OPTION, with which another configure finds the same one.
AC_DEFUN([YOKE_CUDA], [
  AC_REQUIRE([YOKE_STARPU])
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=PREFIX],
    [the CUDA toolkit; by default that of nvcc, CUDA_HOME or /usr/local/cuda])])
  AC_ARG_VAR([NVCCFLAGS], [flags for nvcc])
  : ${NVCCFLAGS="-O2 -arch=all-major"}
  AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes|""], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

  AS_IF([test -n "$NVCC" && test "$starpu_has_cuda" = yes], [
    cuda_prefix=`AS_DIRNAME(["$NVCC"])`
    cuda_prefix=`AS_DIRNAME(["$cuda_prefix"])`
    CUDA_LIBDIR=$cuda_prefix/lib64
    test -f "$CUDA_LIBDIR/libcudart.so" || CUDA_LIBDIR=$cuda_prefix/lib
    test "$cuda_prefix" = /usr || CUDA_CFLAGS="-isystem $cuda_prefix/include"
    CUDA_CFLAGS="$CUDA_CFLAGS -DYOKE_WITH_CUDA"
    CUDA_LIBS="-L$CUDA_LIBDIR -lcusolver -lcusparse -lcublas -lcudart"
    cuda_summary=$cuda_prefix
  ], [test "$starpu_has_cuda" = yes], [
    # Such a StarPU looks for GPUs even when told to use none, and resets those that it finds.
    AC_MSG_ERROR([this StarPU was built with CUDA, so Yoke needs the toolkit too. Give --with-cuda=PREFIX, or a StarPU without CUDA (WITH_CUDA=no ./quickstart gets one).])
  ], [test -n "$with_cuda" && test "$with_cuda" != no], [
    AC_MSG_ERROR([--with-cuda needs nvcc and a StarPU that was built with CUDA; ./quickstart builds one.])
  ], [
    NVCC=
    cuda_summary="no: for GPUs, install the CUDA toolkit and run ./quickstart, which builds StarPU with it"
  ])
  AC_SUBST([CUDA_OPTION], [--with-cuda=${cuda_prefix:-no}])
  AC_SUBST([CUDA_CFLAGS])
  AC_SUBST([CUDA_LIBS])
  AC_SUBST([CUDA_LIBDIR])
  AM_CONDITIONAL([WITH_CUDA], [test -n "$NVCC"])
])
