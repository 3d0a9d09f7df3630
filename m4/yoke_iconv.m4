# YOKE_ICONV: sets ICONV_LIBS. glibc has iconv, but beside the headers of conda's or Spack's hwloc lies
# GNU libiconv's iconv.h, which names that library's functions instead.
AC_DEFUN([YOKE_ICONV], [
  yoke_saved_cppflags=$CPPFLAGS
  CPPFLAGS="$STARPU_CFLAGS $FXT_CFLAGS $HWLOC_CFLAGS $OPENBLAS_CFLAGS $CPPFLAGS"
  AC_CHECK_DECL([_LIBICONV_VERSION], [AC_SUBST([ICONV_LIBS], [-liconv])], [], [#include <iconv.h>])
  CPPFLAGS=$yoke_saved_cppflags
])
