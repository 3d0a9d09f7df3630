# YOKE_OPENBLAS: the static library of which libyoke keeps private copies (OPENBLAS_PRIVATE_LIBS).
AC_DEFUN([YOKE_OPENBLAS], [
  YOKE_REQUIRE([OPENBLAS], [openblas >= 0.3.20], [libopenblas-pthread-dev])
  openblas_dir=`$PKG_CONFIG --variable=libdir openblas`
  AS_IF([test ! -f "$openblas_dir/libopenblas.a"],
    [AC_MSG_ERROR([$openblas_dir has no libopenblas.a, which Yoke links privately.])])
  AC_SUBST([OPENBLAS_LIBDIR], [$openblas_dir])
  AC_SUBST([OPENBLAS_PRIVATE_LIBS], ["-L$openblas_dir -l:libopenblas.a"])

  # A serial build gives wrong answers when several threads call it, and lacks this symbol.
  AC_MSG_CHECKING([whether that OpenBLAS is thread-safe])
  yoke_saved_libs=$LIBS
  LIBS="$OPENBLAS_PRIVATE_LIBS -lpthread -lm $LIBS"
  AC_LINK_IFELSE([AC_LANG_CALL([], [blas_thread_shutdown_])], [AC_MSG_RESULT([yes])],
    [AC_MSG_ERROR([Yoke needs OpenBLAS's pthread build (libopenblas-pthread-dev), which $openblas_dir does not hold. Name its pkgconfig folder in PKG_CONFIG_PATH.])])

  # Its LAPACK is Fortran. The unversioned name comes only with the compiler, which is not needed.
  AC_SUBST([FORTRAN_RUNTIME_LIBS], [-l:libgfortran.so.5])
  AC_MSG_CHECKING([whether its LAPACK links])
  LIBS="$LIBS $FORTRAN_RUNTIME_LIBS"
  AC_LINK_IFELSE([AC_LANG_CALL([], [dsyevd_])], [AC_MSG_RESULT([yes])],
    [AC_MSG_ERROR([Yoke needs an OpenBLAS that includes LAPACK, and libgfortran.so.5 (libgfortran5).])])
  LIBS=$yoke_saved_libs
  AC_CHECK_TOOL([OBJCOPY], [objcopy])
  AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([Yoke needs objcopy (binutils).])])
  openblas_summary="`$PKG_CONFIG --modversion openblas` in $openblas_dir"
])
