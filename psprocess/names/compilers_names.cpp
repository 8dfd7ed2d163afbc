#include "psprocess/names/compilers_names.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// Other languages have dots in their own names, so only these are taken for a compiler's.
bool is_compilers_suffix(std::string_view word) {
  constexpr std::array kWords = {"cold",      "part",        "isra",     "constprop",
                                 "clone",     "llvm",        "lto_priv", "localalias",
                                 "simdclone", "specialized", "default"};
  constexpr std::array kStarts = {"_omp_", "omp_outlined", "_loopfn", "__part",
                                  "arch_", "avx",          "sse"};
  return std::find(kWords.begin(), kWords.end(), word) != kWords.end() ||
         std::ranges::any_of(kStarts, [&](const char* start) { return word.starts_with(start); });
}

std::string in_module(std::string_view module, std::string_view name) {
  return std::string(module).append("::").append(name);
}

}  // namespace

std::string whole_function_of(std::string_view name) {
  if (const size_t clone = name.find(" [clone ."); clone != std::string_view::npos) {
    const size_t end = name.find(']', name.rfind(" [clone ."));
    return std::string(name.substr(0, clone))
        .append(name.substr(std::min(end, name.size() - 1) + 1));
  }
  // A static function that has a twin ends in " [file.c]".
  const std::string_view symbol = name.substr(0, name.find(' '));
  for (size_t dot = symbol.find('.', 1); dot != std::string_view::npos;) {
    const size_t next = symbol.find('.', dot + 1);
    if (is_compilers_suffix(symbol.substr(dot + 1, next - dot - 1))) {
      return std::string(symbol.substr(0, dot)).append(name.substr(symbol.size()));
    }
    dot = next;
  }
  return std::string(name);
}

bool is_nameless_body(std::string_view function) { return function.starts_with(".omp_"); }

std::string fortran_name(std::string_view symbol) {
  constexpr size_t kNone = std::string_view::npos;
  if (const size_t mark = symbol.find("_MOD_", 3); symbol.starts_with("__") && mark != kNone)
    return in_module(symbol.substr(2, mark - 2), symbol.substr(mark + 5));
  if (const size_t mark = symbol.find('P'); symbol.starts_with("_QM") && mark != kNone)
    return in_module(symbol.substr(3, mark - 3), symbol.substr(mark + 1));
  const size_t mark = symbol.find("_mp_", 1);
  if (mark == kNone || !symbol.ends_with('_') || mark + 5 >= symbol.size())
    return std::string(symbol);
  return in_module(symbol.substr(0, mark), symbol.substr(mark + 4, symbol.size() - mark - 5));
}

std::string source_name_of(std::string_view symbol) {
  for (const std::string_view kind : {"JS:", "LazyCompile:", "Function:"}) {
    if (symbol.starts_with(kind) && symbol.size() > kind.size() &&
        contains("~^+*", symbol.substr(kind.size(), 1)))
      return std::string("JS:").append(symbol.substr(kind.size() + 1));
  }
  return symbol.starts_with("py::") ? std::string(symbol) : fortran_name(whole_function_of(symbol));
}

}  // namespace pskit::psprocess
