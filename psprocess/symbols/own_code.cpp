#include "psprocess/symbols/own_code.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsreport/model/profile.hpp"
#include "libpsreport/model/runtimes.hpp"

namespace pskit::psprocess {
namespace {

using Texts = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Texts starts) {
  return std::ranges::any_of(starts, [&](std::string_view own) { return text.starts_with(own); });
}

bool contains_any(std::string_view text, Texts parts) {
  return std::ranges::any_of(parts, [&](std::string_view own) { return contains(text, own); });
}

bool is_from_a_package_manager(std::string_view path) {
  return starts_with_any(path,
                         {"/nix/store/", "/gnu/store/", "/opt/cray/", "/opt/intel/", "/opt/nvidia/",
                          "/opt/rocm", "/opt/rh/", "/opt/ohpc/", "/cvmfs/"}) ||
         contains_any(path, {"/opt/spack/", "/easybuild/", "/site-packages/", "/dist-packages/",
                             "/lib-dynload/", "/node_modules/", "/.cargo/registry/"});
}

bool is_system_module(std::string_view path) {
  const std::string name = base_name(path);
  if (is_language_runtime(path) || interpreter_in(path) != Interpreter::kNone) return true;
  if (!contains(name, ".so")) return false;
  return starts_with_any(path, {"/usr/lib", "/lib", "/usr/local/lib", "/usr/local/cuda"}) ||
         is_from_a_package_manager(path) || name.ends_with("-agent.so") ||
         starts_with_any(name, {"libpshwpc", "vgpreload_", "libopenblas", "libblas", "liblapack",
                                "libblis", "libmkl_", "libfftw3", "libhdf5", "libtbb"});
}

bool is_of_a_standard_library(std::string_view function) {
  // Rust's methods start "<Type as Trait>".
  if (function.starts_with('<')) function.remove_prefix(1);
  const std::string_view head = function.substr(0, function.find_first_of("<("));
  const size_t parameters = function.find('(');
  // A template's name follows its return type, which may be the library's where the name is not.
  size_t name = 0;
  size_t depth = 0;
  for (size_t i = 0; i < std::min(parameters, function.size()); ++i) {
    if (function.substr(i).starts_with("operator")) break;
    if (function[i] == '<') ++depth;
    if (function[i] == '>' && depth-- == 0) break;
    if (function[i] == ' ' && depth == 0 && !function.substr(i).starts_with(" as ") &&
        !function.substr(i).starts_with(" [") && parameters != std::string_view::npos)
      name = i + 1;
  }
  return starts_with_any(function.substr(name), {"std::", "__gnu_cxx::", "core::", "alloc::"}) ||
         starts_with_any(head, {"operator new", "operator delete"});
}

// By the names that Python, V8 and the JVM give their code.
bool is_of_an_interpreter(std::string_view function) {
  if (function.starts_with("py::"))
    return contains_any(function, {"/lib/python", "<frozen "}) ||
           is_from_a_package_manager(function);
  return function == "Interpreter" || contains_any(function, {" node:", "/node_modules/"}) ||
         starts_with_any(function, {"Builtin:", "BytecodeHandler:", "Stub:", "RegExp",
                                    "Handler:", "StubRoutines", "vtable ", "itable ", "I2C/C2I"}) ||
         contains_any(function.substr(0, function.find('(')), {" java.", " jdk.", " sun."});
}

}  // namespace

bool is_system_header(std::string_view file) {
  return starts_with_any(file, {"/usr/include/", "/usr/local/include/", "/usr/lib/", "/rustc/"}) ||
         contains_any(file,
                      {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/usr/include/"}) ||
         (is_from_a_package_manager(file) && contains_any(file, {"/include/", "/.cargo/"}));
}

Category OwnCode::category_of(std::string_view module, std::string_view function,
                              std::string_view file, bool lacks_lines) const {
  const auto is_in = [&](const std::vector<Pattern>& patterns) {
    return std::ranges::any_of(patterns, [&](const Pattern& pattern) {
      return std::ranges::any_of(Texts{module, function, file}, [&](std::string_view text) {
        return !text.empty() && pattern.is_found_in(std::string(text));
      });
    });
  };
  const bool is_refused = is_in(not_own);
  if (!is_refused && is_in(own)) return Category::kOwn;
  if (module == "[kernel]") return Category::kKernel;
  if (module == "[vdso]") return Category::kLibrary;
  const bool has_no_file = module.starts_with('[');
  if (has_no_file && (function == kUnknownName || function == module)) return Category::kUnknown;
  if (is_mpi_library(module)) return Category::kMpi;
  if (is_openmp_runtime(module)) return Category::kOpenMp;
  // Where they are linked statically, and their stubs.
  if (starts_with_any(function, {"MPI_", "PMPI_", "ompi_", "opal_", "MPIR_", "MPID"}))
    return Category::kMpi;
  if (starts_with_any(function, {"GOMP_", "gomp_", "__kmp"})) return Category::kOpenMp;
  const bool is_library =
      is_refused ||
      (has_no_file ? is_of_an_interpreter(function)
                   : lacks_lines || is_system_module(module) || function == "_start" ||
                         function.ends_with("@plt") || function == "[plt]" ||
                         is_of_a_standard_library(function) || is_system_header(file));
  return is_library ? Category::kLibrary : Category::kOwn;
}

}  // namespace pskit::psprocess
