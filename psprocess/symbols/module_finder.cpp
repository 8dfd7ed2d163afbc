#include "psprocess/symbols/module_finder.hpp"

#include <algorithm>
#include <map>

#include "common/environment.hpp"
#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/symbols/symbol_reader.hpp"

namespace pskit::psprocess {
namespace {

// Of a file that was gone before a simulation ended, nothing else is left.
bool is_known_by_functions(const Module& module) {
  return module.is_file() && module.build_id.empty() && !module.stamp && !module.symbols.empty();
}

bool has_functions(const ObjectFile& file, const std::vector<Symbol>& functions) {
  SymbolReader reader;
  std::multimap<std::string, CodeSymbol> by_name;
  for (const CodeSymbol& symbol : reader.read(file, nullptr))
    by_name.emplace(demangle(std::string(symbol.name)), symbol);
  return std::ranges::all_of(functions, [&](const Symbol& ran) {
    const auto [first, end] = by_name.equal_range(ran.name);
    return std::any_of(first, end, [&](const auto& entry) {
      const CodeSymbol& own = entry.second;
      return ran.start == own.start || ran.start - own.start < own.size;
    });
  });
}

// Where gdb and others have left what they fetched. No server is asked.
std::vector<std::string> debuginfod_caches() {
  if (const auto chosen = environment_value("DEBUGINFOD_CACHE_PATH")) return {*chosen};
  const std::string home = environment_value("HOME").value_or("");
  std::vector<std::string> caches = {
      home + "/.debuginfod_client_cache",
      environment_value("XDG_CACHE_HOME").value_or(home + "/.cache") + "/debuginfod_client"};
  std::erase_if(caches, [](const std::string& path) { return !is_directory(path); });
  return caches;
}

// Addresses mean nothing in another build: they would get names, and the wrong ones.
void require_same_build(const ObjectFile& file, const Module& module) {
  if (!module.build_id.empty()) {
    if (file.build_id() == module.build_id) return;
    fail("has been rebuilt since the run (its build ID was {}, and is {})", module.build_id,
         file.build_id().empty() ? "gone" : file.build_id());
  }
  if (is_known_by_functions(module) && !has_functions(file, module.symbols))
    fail("is not the file that ran (its functions differ)");
  if (module.stamp && module.stamp->size == 0) {
    fail("cannot be shown to be the file that ran (psrun could read no build ID or size of that)");
  }
  if (module.stamp && stamp_of(file.path()) != module.stamp) {
    fail("has changed since the run (it has no build ID, and its size or time differs)");
  }
}

}  // namespace

bool ModuleFinder::Executable::is_same_build(const Module& module) const {
  return !build_id.empty() && build_id == module.build_id;
}

bool ModuleFinder::Executable::has_name_of(const Module& module) const {
  const std::string name = base_name(module.path);
  return name == base_name(path) || name == base_name(real_path(path));
}

bool ModuleFinder::Executable::has_functions_of(const Module& module) const {
  return is_known_by_functions(module) && has_functions(ObjectFile(path), module.symbols);
}

ModuleFinder::ModuleFinder(const MappingOptions& options) : options_(options) {
  for (const std::string& given : options.executables) {
    const std::string path =
        exists(given) || contains(given, "/") ? given : find_in_path(given).value_or(given);
    try {
      executables_.push_back({path, ObjectFile(path).build_id()});
    } catch (const Error& error) {
      fail("-e: {} {}; name the compiled program that ran", path, error.what());
    }
  }
}

std::unique_ptr<ObjectFile> ModuleFinder::open(const Module& module) const {
  std::vector<std::string> candidates;
  for (const auto matches :
       {&Executable::is_same_build, &Executable::has_name_of, &Executable::has_functions_of}) {
    for (const Executable& executable : executables_) {
      if ((executable.*matches)(module)) candidates.push_back(executable.path);
    }
  }
  if (!options_.sysroot.empty()) candidates.push_back(options_.sysroot + "/" + module.path);
  // With no way to tell builds apart, only the file that the user points to will do.
  if (candidates.empty() || !module.build_id.empty() || module.stamp) {
    candidates.push_back(module.path);
  }

  for (const std::string& cache : debuginfod_caches()) {
    if (!module.build_id.empty())
      candidates.push_back(fmt::format("{}/{}/executable", cache, module.build_id));
  }

  std::string first_failure;
  for (const std::string& path : candidates) {
    try {
      auto file = std::make_unique<ObjectFile>(path);
      require_same_build(*file, module);
      return file;
    } catch (const Error& error) {
      if (first_failure.empty()) first_failure = fmt::format("{} {}", path, error.what());
    }
  }
  fail("{}, so its samples have {}. Give the file that ran with -e or --sysroot, or measure again.",
       first_failure,
       module.symbols.empty() ? "no names" : "only the names that psrun kept, and no lines");
}

void ModuleFinder::require_all_matched(const std::vector<Module>& modules) const {
  for (const Executable& executable : executables_) {
    const bool is_matched = std::ranges::any_of(modules, [&](const Module& module) {
      return executable.is_same_build(module) || executable.has_name_of(module) ||
             executable.has_functions_of(module);
    });
    if (is_matched) continue;
    std::vector<std::string> names;
    names.reserve(modules.size());
    for (const Module& module : modules) names.push_back(module.path);
    fail("-e: {} matches no module of the report, by build ID or by name; its modules are {}",
         executable.path, abridged_list(names));
  }
}

std::vector<std::string> ModuleFinder::debug_directories() const {
  std::vector<std::string> directories = options_.debug_directories;
  directories.push_back(options_.sysroot + "/usr/lib/debug");
  append(directories, debuginfod_caches());
  return directories;
}

}  // namespace pskit::psprocess
