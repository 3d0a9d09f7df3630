# YOKE_CXX: a C++17 compiler, which only the tests and the example of yoke.hpp need. Without one CXX
# is "no", which libtool understands, so this comes before LT_INIT. Sets the conditional WITH_CXX.
AC_DEFUN([YOKE_CXX], [
  AC_REQUIRE([AC_PROG_CXX])
  AC_MSG_CHECKING([whether $CXX compiles C++17])
  AC_LANG_PUSH([C++])
  yoke_saved_cxxflags=$CXXFLAGS
  CXXFLAGS="-std=c++17 $CXXFLAGS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <optional>], [return std::optional<int>(0).value();])],
    [have_cxx=yes cxx_summary=$CXX],
    [have_cxx=no CXX=no cxx_summary="no compiler for C++17 (the package g++): yoke.hpp is installed, but not tested"])
  CXXFLAGS=$yoke_saved_cxxflags
  AC_LANG_POP([C++])
  AC_MSG_RESULT([$have_cxx])
  AM_CONDITIONAL([WITH_CXX], [test "$have_cxx" = yes])
])
