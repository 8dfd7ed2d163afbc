# PSKIT_MISSING(NAME, PACKAGES)
# Notes a missing dependency, so that one run of configure can name them all. PACKAGES are Debian's.
AC_DEFUN([PSKIT_MISSING], [
  pskit_missing_names="${pskit_missing_names:+$pskit_missing_names, }$1"
  pskit_missing_packages="$pskit_missing_packages $2"])

# The status tells bootstrap that other packages would help.
AC_DEFUN([PSKIT_REPORT_MISSING], [
  AS_IF([test -n "$pskit_missing_names"], [
    pskit_dnf_packages=$($AWK -v wanted="$pskit_missing_packages " \
      '!/^[#]/ && index(wanted, " " $[]3 " ") && $[]4 != "-" { printf " %s", $[]4 }' "$srcdir/tools/packages/list")
    AC_MSG_ERROR([missing: $pskit_missing_names.
On Debian or Ubuntu: apt install$pskit_missing_packages
On Red Hat, with CRB and EPEL: dnf install$pskit_dnf_packages
With no root, ./bootstrap build gets them from conda-forge.], [69])])])

# PSKIT_LIBRARY(PREFIX, NAME, PACKAGES, CHOICES, HEADER, STATEMENT)
# Sets PREFIX_LIBS, unless the user has, to the first of CHOICES with which STATEMENT links.
AC_DEFUN([PSKIT_LIBRARY], [
  AC_ARG_VAR([$1_LIBS], [linker flags for $2])
  AC_MSG_CHECKING([for $2])
  pskit_saved_libs=$LIBS
  pskit_found=no
  for pskit_choice in ${$1_LIBS:+"$$1_LIBS"} $4; do
    LIBS="$pskit_choice $pskit_saved_libs"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$5>]], [[$6;]])], [pskit_found=$pskit_choice; break])
  done
  LIBS=$pskit_saved_libs
  AC_MSG_RESULT([$pskit_found])
  AS_IF([test "$pskit_found" = no], [PSKIT_MISSING([$2], [$3])], [$1_LIBS=$pskit_found])])

# PSKIT_HEADER(NAME, PACKAGES, HEADER)
# For a library that is all headers.
AC_DEFUN([PSKIT_HEADER], [
  AC_MSG_CHECKING([for $1])
  AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <$3>]])], [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     PSKIT_MISSING([$1], [$2])])])

# PSKIT_SONAME(PREFIX, NAME)
# Defines PSKIT_PREFIX_SONAME as the file that a program linked with PREFIX_LIBS loads for NAME.
AC_DEFUN([PSKIT_SONAME], [
  pskit_saved_libs=$LIBS
  LIBS="-Wl,--no-as-needed $$1_LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM()],
    [pskit_soname=$($OBJDUMP -p conftest$EXEEXT | $AWK '$[]1 == "NEEDED" && /$2/ { print $[]2; exit }')],
    [pskit_soname=])
  LIBS=$pskit_saved_libs
  AS_IF([test -z "$pskit_soname"], [AC_MSG_ERROR([$2 is needed as a shared library])])
  AC_DEFINE_UNQUOTED([PSKIT_$1_SONAME], ["$pskit_soname"], [What to load for $2.])])

# PSKIT_PAPI_PREFIX
# Adds the folders of the PAPI that --with-papi names, or else of the one that pkg-config knows.
AC_DEFUN([PSKIT_PAPI_PREFIX], [
  AC_ARG_WITH([papi], [AS_HELP_STRING([--with-papi=DIR], [use the PAPI that is installed under DIR])])
  AS_CASE([$with_papi],
    ['' | yes], [CPPFLAGS="$CPPFLAGS $($PKG_CONFIG --silence-errors --cflags-only-I papi)"
      LDFLAGS="$LDFLAGS $($PKG_CONFIG --silence-errors --libs-only-L papi)"],
    [no], [AC_MSG_ERROR([PAPI is needed to build pskit, though not to run it])],
    [AS_IF([test ! -f "$with_papi/include/papi.h"],
       [AC_MSG_ERROR([there is no $with_papi/include/papi.h; give --with-papi the prefix of PAPI])])
     with_papi=$(cd "$with_papi" && pwd)
     CPPFLAGS="-I$with_papi/include $CPPFLAGS" LDFLAGS="-L$with_papi/lib64 -L$with_papi/lib $LDFLAGS"])])

# PSKIT_RUN_PATH(LIBS)
# Adds to the run path each folder in which the linker finds one of LIBS, and the loader would not.
# So a job needs none of the modules that the build had, and dlopen finds what configure found.
AC_DEFUN([PSKIT_RUN_PATH], [
  AS_IF([test "$cross_compiling" = no], [
    pskit_known=" $(realpath -m $sys_lib_dlsearch_path_spec /lib64 /usr/lib64 | xargs) "
    AC_LANG_CONFTEST([AC_LANG_PROGRAM()])
    $CXX $CXXFLAGS $LDFLAGS -o conftest conftest.$ac_ext -Wl,--trace $1 >conftest.trace 2>&AS_MESSAGE_LOG_FD
    # glibc's own folder may be a sysroot, which is only for linking.
    for pskit_name in $(printf '%s\n' $1 | sed -nE '/^-l(dl|m|rt|pthread)$/d; s/^-l//p'); do
      pskit_file=$(grep -o "/[[^ ()]]*/lib$pskit_name\.so[[^ ()]]*" conftest.trace | sed -n 1p)
      # That leaves out static libraries, and scripts for the linker.
      test -n "$pskit_file" && $OBJDUMP -p "$pskit_file" >/dev/null 2>&1 || continue
      pskit_folder=$(dirname "$(realpath "$pskit_file")")
      AS_CASE([$pskit_known], [*" $pskit_folder "*], [],
        [pskit_known="$pskit_known$pskit_folder " LDFLAGS="$LDFLAGS -Wl,-rpath,$pskit_folder"])
    done
    rm -f conftest conftest.$ac_ext conftest.trace])])
