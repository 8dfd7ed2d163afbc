AC_PREREQ([2.69])
AC_INIT([pskit], [0.1.0])
AC_CONFIG_SRCDIR([psrun/main.cpp])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*linux* | aarch64-*linux*], [],
  [AC_MSG_ERROR([pskit runs on Linux, on x86-64 and AArch64, not on $host])])

PSKIT_CONDA_TOOLS
AC_PROG_CC
AC_PROG_CXX
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
AC_LANG([C++])
PSKIT_CONDA_LIBRARIES

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AC_ARG_ENABLE([psprocess],
  [AS_HELP_STRING([--disable-psprocess], [build only the measuring half, which needs no libbfd])])
AM_CONDITIONAL([BUILD_PSPROCESS], [test "$enable_psprocess" != no])

WARNING_FLAGS="-Wall -Wextra -Wconversion"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

CXX="$CXX -std=c++20"
AC_MSG_CHECKING([for C++20])
AC_COMPILE_IFELSE(
  [AC_LANG_PROGRAM([[#include <bit>
                     #include <charconv>]],
                   [[double d; std::from_chars(nullptr, nullptr, d); return std::bit_floor(3U);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   PSKIT_MISSING([a C++20 compiler, such as gcc 11 or later], [g++])])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install the package pkg-config, then run autoreconf again])])
PKG_PROG_PKG_CONFIG([0.9], [:])
AS_IF([test -z "$PKG_CONFIG"], [PSKIT_MISSING([pkg-config], [pkg-config])])
PSKIT_REPORT_MISSING

PSKIT_PAPI_PREFIX
PKG_CHECK_MODULES([XML], [libxml-2.0], [], [PSKIT_MISSING([libxml2], [libxml2-dev])])
PSKIT_LIBRARY([FMT], [fmt 8 or later], [libfmt-dev], [-lfmt], [fmt/format.h],
  [(void)fmt::format(fmt::format_string<int>("{}"), 1)])
PSKIT_LIBRARY([PAPI], [PAPI], [libpapi-dev], [-lpapi], [papi.h], [PAPI_is_initialized()])
PSKIT_LIBRARY([PFM], [libpfm4], [libpfm4-dev], [-lpfm], [perfmon/pfmlib.h], [pfm_initialize()])
PSKIT_LIBRARY([ELF], [libelf], [libelf-dev], [-lelf], [libelf.h], [elf_version(EV_CURRENT)])
PSKIT_LIBRARY([MD], [libmd], [libmd-dev], [-l:libmd.a -lmd], [md5.h], [MD5Init(nullptr)])
# The tools start sooner with Boost linked in, and Debian renames its shared libbfd with each
# binutils release. So the static archives come first.
PSKIT_LIBRARY([BOOST], [Boost.ProgramOptions], [libboost-program-options-dev],
  [-l:libboost_program_options.a -lboost_program_options],
  [boost/program_options/options_description.hpp], [boost::program_options::options_description()])
PSKIT_LIBRARY([DW], [libdw], [libdw-dev], [-ldw], [elfutils/libdw.h], [dwarf_errno()])
PSKIT_LIBRARY([CAPSTONE], [Capstone 4 or 5], [libcapstone-dev], [-lcapstone], [capstone/capstone.h],
  [cs_regs registers; cs_support(CS_ARCH_ARM64)])
# Loading the C++ library would take longer than all the rest of libpshwpc's start.
PSKIT_LIBRARY([CXX_RUNTIME], [a C++ library for libpshwpc], [g++], [-l:libstdc++.a -lc], [string],
  [std::string()])
AS_IF([test "$enable_psprocess" != no], [
  PSKIT_LIBRARY([ZLIB], [zlib], [zlib1g-dev], [-lz], [zlib.h], [zlibVersion()])
  PSKIT_HEADER([Boost.Math], [libboost-program-options-dev], [boost/math/distributions/students_t.hpp])
  PSKIT_HEADER([nlohmann-json], [nlohmann-json3-dev], [nlohmann/json_fwd.hpp])
  # libbfd has no way to ask it, but comes in one release with these tools.
  binutils_version=$(${OBJDUMP-objdump} --version 2>/dev/null | sed -n '1s/.* //p')
  AC_DEFINE_UNQUOTED([PSKIT_BINUTILS_VERSION], ["$binutils_version"], [The release of libbfd.])
  PSKIT_LIBRARY([BFD], [libbfd 2.34 or later], [binutils-dev libiberty-dev libzstd-dev zlib1g-dev],
    ["-l:libopcodes.a -l:libbfd.a -l:libsframe.a -liberty -lzstd -lz -ldl" dnl
     "-l:libopcodes.a -l:libbfd.a -liberty -lz -ldl" "-lopcodes -lbfd"],
    [dis-asm.h], [bfd_openr("", nullptr); disassemble_free_target(nullptr)])
])
PSKIT_REPORT_MISSING
PSKIT_SONAME([XML], [libxml2])
PSKIT_SONAME([ELF], [libelf])
PSKIT_SONAME([PAPI], [libpapi])
PSKIT_SONAME([PFM], [libpfm])
PSKIT_SONAME([DW], [libdw])
PSKIT_SONAME([CAPSTONE], [libcapstone])
PSKIT_RUN_PATH([$PAPI_LIBS $PFM_LIBS $XML_LIBS $DW_LIBS $ELF_LIBS $BOOST_LIBS $MD_LIBS $ZLIB_LIBS \
  $CAPSTONE_LIBS $BFD_LIBS $FMT_LIBS -lstdc++])

PSKIT_SIMULATOR

AC_CHECK_PROG([HELP2MAN], [help2man], [help2man])
AM_CONDITIONAL([HAVE_HELP2MAN], [test -n "$HELP2MAN" && test "$cross_compiling" = no])

PKG_CHECK_MODULES([GTEST], [gtest], [have_gtest=yes], [have_gtest=no
  AC_MSG_WARN([the unit tests will be skipped: install the package libgtest-dev])])
AM_CONDITIONAL([HAVE_GTEST], [test "$have_gtest" = yes])

AC_ARG_VAR([FORTRAN], [Fortran compiler for the module pshwpc.mod, or "no"])
AS_IF([test "$cross_compiling" = no], [AC_CHECK_PROGS([FORTRAN], [gfortran flang ifx])])
AM_CONDITIONAL([HAVE_FORTRAN], [test "${FORTRAN:-no}" != no])

AC_CONFIG_FILES([Makefile libpshwpc/pshwpc.pc libpshwpc/pshwpc-calls.pc])
AC_OUTPUT
