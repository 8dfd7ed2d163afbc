#include "libpsreport/model/runtimes.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// "libgomp" for libgomp.so.1.0.0, and for a Python wheel's libgomp-a34b3233.so.1; else empty.
std::string library_stem(std::string_view path) {
  const std::string name = base_name(path);
  return contains(name, ".so") ? name.substr(0, name.find_first_of(".-")) : "";
}

bool is_one_of(std::string_view stem, std::initializer_list<std::string_view> stems) {
  return std::ranges::count(stems, stem) > 0;
}

bool starts_with_one_of(std::string_view stem, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return stem.starts_with(start); });
}

}  // namespace

bool is_openmp_runtime(std::string_view path) {
  return is_one_of(library_stem(path), {"libgomp", "libomp", "libiomp5", "libnvomp", "libcraymp"});
}

bool is_mpi_library(std::string_view path) {
  const std::string stem = library_stem(path);
  return is_one_of(stem, {"libmpi", "libmpifort", "libmpicxx", "libfabric", "libpsm2", "libucp",
                          "libuct", "libucs", "libucm", "libucc", "libhcoll", "libpsmx2"}) ||
         starts_with_one_of(stem, {"libmpi_", "libmpich", "libmpifort_", "mca_", "libmca_",
                                   "libpmi", "libuct_"}) ||
         (stem == "libopen" && starts_with_one_of(base_name(path), {"libopen-pal", "libopen-rte"}));
}

bool is_language_runtime(std::string_view path) {
  const std::string stem = library_stem(path);
  return is_one_of(stem, {"libc", "libm", "libmvec", "libpthread", "libdl", "librt", "ld",
                          "libgcc_s", "libstdc++", "libgfortran", "libquadmath", "libstd"}) ||
         starts_with_one_of(stem, {"libc++", "libjemalloc", "libtcmalloc"});
}

Interpreter interpreter_in(std::string_view path) {
  const std::string name = base_name(path);
  if (name == "python" || starts_with_one_of(name, {"python2", "python3", "libpython"}))
    return Interpreter::kPython;
  if (name == "java" || name == "libjvm.so") return Interpreter::kJava;
  if (name == "node" || name == "nodejs" || name.starts_with("libnode.so"))
    return Interpreter::kNode;
  return Interpreter::kNone;
}

}  // namespace pskit
