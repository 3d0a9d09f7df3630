# YOKE_NVCC: refuses an nvcc that cannot build the kernels, and gives NVCCFLAGS its default.
AC_DEFUN([YOKE_NVCC], [
  AC_MSG_CHECKING([for CUDA's version])
  cuda_version=`"$NVCC" --version | sed -n 's/.*release \([[0-9.]]*\).*/\1/p'`
  AC_MSG_RESULT([${cuda_version:=unknown}])
  AS_CASE([$cuda_version], [1[[2-9]].*|[[2-9]][[0-9]].*], [],
    [AC_MSG_ERROR([Yoke needs CUDA 12.0 or later, but the version of $NVCC is $cuda_version. Name another toolkit with --with-cuda=PREFIX, or do without: WITH_CUDA=no ./quickstart.])])

  # A card runs the code for any earlier one of its generation, and later generations compile the PTX.
  # The kernels' __grid_constant__ arguments need sm_70.
  AS_IF([test -z "${NVCCFLAGS+set}"], [
    NVCCFLAGS="-O2 -Wno-deprecated-gpu-targets"
    cuda_arch=60
    for code in `"$NVCC" --list-gpu-code | sed -n 's/^sm_\([[0-9]]*\)$/\1/p' | sort -n`; do
      test $((code / 10)) -gt $((cuda_arch / 10)) || continue
      cuda_arch=$code
      NVCCFLAGS="$NVCCFLAGS -gencode=arch=compute_$code,code=sm_$code"
    done
    NVCCFLAGS="$NVCCFLAGS -gencode=arch=compute_$cuda_arch,code=compute_$cuda_arch"
  ])

  AC_MSG_CHECKING([whether nvcc compiles a kernel])
  echo '__global__ void set(const __grid_constant__ int n, int *x) { *x = n; }' >conftest.cu
  AS_IF([$NVCC $NVCCFLAGS -c conftest.cu >conftest.err 2>&1], [AC_MSG_RESULT([yes])], [
    AC_MSG_RESULT([no])
    cat conftest.err >&2
    AC_MSG_ERROR([$NVCC fails with NVCCFLAGS='$NVCCFLAGS'. Yoke needs sm_70 or later, and a host compiler that this toolkit supports, which NVCC_PREPEND_FLAGS='-ccbin COMPILER' can name.])])
  rm -f conftest.*
])

# YOKE_CUDA: the toolkit, if StarPU was built with it. Sets NVCC, CUDA_CFLAGS, CUDA_LIBS, CUDA_LIBDIR,
# the conditional WITH_CUDA, and CUDA_OPTION, with which another configure finds the same one.
AC_DEFUN([YOKE_CUDA], [
  AC_REQUIRE([YOKE_STARPU])
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=PREFIX],
    [the CUDA toolkit; by default that of nvcc, CUDA_HOME or /usr/local/cuda])])
  AC_ARG_VAR([NVCCFLAGS], [flags for nvcc (default: -O2, for every generation of cards from sm_70 on)])
  AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes|""], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

  AS_IF([test -n "$NVCC" && test "$starpu_has_cuda" = yes], [
    YOKE_NVCC
    cuda_prefix=`AS_DIRNAME(["$NVCC"])`
    cuda_prefix=`AS_DIRNAME(["$cuda_prefix"])`
    CUDA_LIBDIR=$cuda_prefix/lib64
    test -f "$CUDA_LIBDIR/libcudart.so" || CUDA_LIBDIR=$cuda_prefix/lib
    test "$cuda_prefix" = /usr || CUDA_CFLAGS="-isystem $cuda_prefix/include"
    CUDA_CFLAGS="$CUDA_CFLAGS -DYOKE_WITH_CUDA"
    CUDA_LIBS="-L$CUDA_LIBDIR -lcusolver -lcusparse -lcublas -lcudart"
    cuda_summary="$cuda_version in $cuda_prefix"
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
