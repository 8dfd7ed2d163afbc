# PSKIT_CONDA_TOOLS
# Before the compilers are looked for: --with-conda puts those that bootstrap fetched first.
AC_DEFUN([PSKIT_CONDA_TOOLS], [
  AC_ARG_WITH([conda], [AS_HELP_STRING([--with-conda=DIR],
    [build with what bootstrap has put in DIR from conda-forge])], [], [with_conda=no])
  AS_IF([test "$with_conda" != no], [
    AS_IF([test ! -x "$with_conda/tools/bin/g++"],
      [AC_MSG_ERROR([$with_conda has no compiler; run: PSKIT_PACKAGES=conda ./bootstrap build])])
    AC_SUBST([CONDA_DIR], [$with_conda])
    export PATH="$CONDA_DIR/tools/bin:$PATH"
    export PKG_CONFIG_PATH="$CONDA_DIR/libxml2/lib/pkgconfig:$CONDA_DIR/tools/lib/pkgconfig"
    CC=gcc CXX=g++ LDFLAGS="-L$CONDA_DIR/libxml2/lib -Wl,-rpath,$CONDA_DIR/libxml2/lib $LDFLAGS"])
  AM_CONDITIONAL([WITH_CONDA], [test "$with_conda" != no])])

# PSKIT_CONDA_LIBRARIES
# After LT_INIT. libpshwpc goes into programs of the system's compiler, whose libstdc++ is too old for
# it. So it holds a hidden copy of its own, and loads no other C++ library.
AC_DEFUN([PSKIT_CONDA_LIBRARIES], [
  AS_IF([test "$with_conda" != no], [
    postdeps_CXX=$(echo "$postdeps_CXX" | sed 's/-lstdc++/-l:libstdc++.a/')
    CPPFLAGS="$CPPFLAGS -DFMT_HEADER_ONLY" FMT_LIBS=-pthread])])
