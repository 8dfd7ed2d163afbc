# PSKIT_MISSING(NAME, PACKAGES)
# Notes a missing dependency, so that one run of configure can name them all.
AC_DEFUN([PSKIT_MISSING], [
  pskit_missing_names="${pskit_missing_names:+$pskit_missing_names, }$1"
  pskit_missing_packages="$pskit_missing_packages $2"])

AC_DEFUN([PSKIT_REPORT_MISSING], [
  AS_IF([test -n "$pskit_missing_names"], [AC_MSG_ERROR([missing: $pskit_missing_names.
On Debian or Ubuntu: apt install$pskit_missing_packages])])])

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
