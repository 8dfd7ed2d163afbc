# PSKIT_SIMULATOR
# Looks for what simulator/ needs of Valgrind. Without it, psrun simulates with callgrind.
AC_DEFUN([PSKIT_SIMULATOR], [
  AC_ARG_ENABLE([simulator],
    [AS_HELP_STRING([--disable-simulator], [simulate with callgrind, and link nothing of Valgrind])])
  AC_ARG_VAR([VALGRIND_PRELOAD], [the file vgpreload_core-PLATFORM.so of the Valgrind to build with])
  AC_MSG_CHECKING([for Valgrind's tool libraries])
  pskit_simulator=no
  AS_IF([test "$enable_simulator" != no && $PKG_CONFIG --exists 'valgrind >= 3.19'], [
    VALGRIND_ARCH=$($PKG_CONFIG --variable=arch valgrind)
    VALGRIND_ADDRESS=$($PKG_CONFIG --variable=valt_load_address valgrind)
    VALGRIND_CFLAGS=$($PKG_CONFIG --cflags-only-I valgrind | sed 's/\(^\| \)-I/ -isystem /g')
    VALGRIND_LIBS=$($PKG_CONFIG --libs valgrind)
    pskit_platform=$VALGRIND_ARCH-linux
    pskit_folder=$($PKG_CONFIG --libs-only-L valgrind | sed 's/^ *-L//; s/ *$//')
    AS_IF([test -f "$pskit_folder/libgcc-sup-$pskit_platform.a"],
      [VALGRIND_LIBS="$VALGRIND_LIBS -lgcc-sup-$pskit_platform"])
    for pskit_place in . ../../libexec/valgrind ../../../libexec/valgrind; do
      test -f "$VALGRIND_PRELOAD" ||
        VALGRIND_PRELOAD=$pskit_folder/$pskit_place/vgpreload_core-$pskit_platform.so
    done
    AS_CASE([$host_cpu:$VALGRIND_ARCH], [x86_64:amd64 | aarch64:arm64], [
      AS_IF([test -f "$VALGRIND_PRELOAD" && test -f "$pskit_folder/libcoregrind-$pskit_platform.a"],
        [pskit_simulator=$($PKG_CONFIG --modversion valgrind)])])])
  AC_MSG_RESULT([$pskit_simulator])
  AS_CASE([$pskit_simulator:$enable_simulator],
    [no:yes], [AC_MSG_ERROR([the simulator needs Valgrind 3.19 or later, with its tool libraries])],
    [no:], [AC_MSG_WARN([psrun will simulate with callgrind, which is slower and models less])])
  AC_SUBST([VALGRIND_ARCH])
  AC_SUBST([VALGRIND_ADDRESS])
  AC_SUBST([VALGRIND_CFLAGS])
  AC_SUBST([VALGRIND_LIBS])
  AM_CONDITIONAL([BUILD_SIMULATOR], [test "$pskit_simulator" != no])
  AM_CONDITIONAL([SIMULATOR_ON_X86], [test "$VALGRIND_ARCH" = amd64])])
