# YOKE_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE): a library that pkg-config must know.
AC_DEFUN([YOKE_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 was not found. On Debian and Ubuntu it is in $3; ./quickstart gets it, with or without root.])])
])
