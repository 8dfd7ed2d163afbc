#include "libpsmeasure/record/processes/module_table.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/lists.hpp"
#include "libpsmeasure/record/processes/fileless_symbols.hpp"

namespace pskit {
namespace {

constexpr std::string_view kVdso = "[vdso]";
constexpr const char* kAnonymousName = "[anonymous]";

// Empty where only a closer look can tell which file it is.
std::string version_of_file(const Mapping& mapping) {
  if (!mapping.build_id.empty()) return mapping.build_id;
  if (mapping.file && is_memfd(mapping.path)) return std::to_string(mapping.file->inode);
  struct stat file {};
  if (!mapping.file || ::stat(mapping.path.c_str(), &file) != 0 ||
      file.st_ino != mapping.file->inode) {
    return "";
  }
  return fmt::format("{} {} {} {} {}", mapping.file->device, file.st_ino, file.st_size,
                     file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

// Only the very file that ran can turn positions in it into addresses.
void convert_to_link_addresses(const std::optional<ElfFile>& file, Module& module,
                               std::vector<uint64_t>& offsets) {
  const auto is_code = [&](uint64_t offset) { return file->link_address(offset).has_value(); };
  module.has_file_offsets = !file || !std::ranges::all_of(offsets, is_code);
  if (module.has_file_offsets) return;
  for (uint64_t& offset : offsets) offset = *file->link_address(offset);
}

}  // namespace

bool is_anonymous(const std::string& path) {
  return path.empty() || path.starts_with("//anon") || path.starts_with("/anon_hugepage") ||
         path.starts_with("/dev/zero") || path.starts_with("/SYSV") ||
         (path[0] == '[' && path != kVdso);
}

bool is_memfd(const std::string& path) { return path.starts_with("/memfd:"); }

ModuleTable::ModuleTable()
    : entries_{{Module{"[unknown]"}}, {Module{"[kernel]"}}, {Module{kAnonymousName}}} {}

CodeLocation ModuleTable::first_byte_of(const Mapping& mapping,
                                        const std::optional<Sighting>& sighting) {
  if (mapping.path == kVdso) return {intern({mapping.path}), mapping.file_offset};
  const uint32_t id = is_anonymous(mapping.path) ? kAnonymous : add_file(mapping, sighting);
  return {id, id == kAnonymous ? mapping.start : mapping.file_offset};
}

std::optional<uint32_t> ModuleTable::add_binary(const Mapping& mapping, const Sighting& sighting) {
  const uint32_t id = add_file(mapping, sighting);
  return is_binary(id) ? std::optional(id) : std::nullopt;
}

uint32_t ModuleTable::add_jit(pid_t pid, std::shared_ptr<JitMap> map) {
  // Each process makes code of its own, so their addresses must never be added up.
  Module module{kAnonymousName};
  module.build_id = fmt::format("{:08x}{:08x}{:08x}", started_, pid, entries_.size());
  const uint32_t id = intern(std::move(module));
  entries_[id].jit = std::move(map);
  return id;
}

uint32_t ModuleTable::add_linked(const std::string& path, const std::vector<Symbol>& functions) {
  Module module{path};
  if (const auto file = ElfFile::open(path)) {
    module.build_id = file->build_id();
    module.stamp = stamp_of(path);
  }
  const uint32_t id = intern(std::move(module));
  entries_[id].is_linked = true;
  Module& known = entries_[id].module;
  if (known.stamp) return id;
  append(known.symbols, functions);
  known.symbols = one_name_each(std::move(known.symbols));
  return id;
}

uint32_t ModuleTable::add_file(const Mapping& mapping, const std::optional<Sighting>& sighting) {
  const FileKey key{mapping.path, version_of_file(mapping)};
  if (const auto known = known_files_.find(key); known != known_files_.end()) return known->second;
  std::shared_ptr<MappedFile> file = MappedFile::find(mapping, sighting);
  // JIT compilers make code in a memfd too, so as to map it twice.
  const bool is_elf = file ? file->is_binary() : !mapping.build_id.empty();
  const bool is_jit_code = !is_elf && is_memfd(mapping.path);
  if (!file && !is_jit_code) return intern(module_of_lost_file(mapping));
  const uint32_t id = is_jit_code ? kAnonymous : add_found(std::move(file));
  if (!key.second.empty()) known_files_[key] = id;
  return id;
}

uint32_t ModuleTable::add_found(std::shared_ptr<MappedFile> file) {
  const uint32_t id = intern(file->module());
  if (entries_[id].file) return id;
  file->keep(kept_);
  entries_[id].file = std::move(file);
  ++version_;
  return id;
}

uint32_t ModuleTable::intern(Module module) {
  const auto [entry, is_new] =
      ids_.try_emplace(module.identity(), static_cast<uint32_t>(entries_.size()));
  if (!is_new) return entry->second;
  entries_.push_back({std::move(module)});
  ++version_;
  return entry->second;
}

void ModuleTable::date(CodeLocation& code, uint64_t time) {
  JitMap* map = entries_[code.module].jit.get();
  if (map == nullptr) return;
  map->find_file(kept_);
  code.offset = map->date(code.offset, time);
}

bool ModuleTable::is_binary(uint32_t id) const {
  return entries_[id].file && entries_[id].file->is_binary();
}

std::optional<ElfFile> ModuleTable::open(uint32_t id) const {
  const Entry& entry = entries_[id];
  if (entry.file) return entry.file->open();
  return entry.module.path == kVdso ? ElfFile::open_vdso() : std::nullopt;
}

Module ModuleTable::describe(uint32_t id, std::vector<uint64_t>& offsets, Caveats& caveats) const {
  const Entry& entry = entries_[id];
  Module module = entry.module;
  if (id == kKernel) module.symbols = kernel_->name_and_rebase(offsets, caveats);
  if (module.path == kVdso) module.symbols = vdso_symbols(offsets);
  if (entry.jit) module.symbols = entry.jit->name(offsets, caveats);
  if (module.is_file() && !entry.is_linked) convert_to_link_addresses(open(id), module, offsets);
  if (entry.file && !module.has_file_offsets && !entry.file->is_at_its_path()) {
    std::vector<uint64_t> addresses = offsets;
    std::ranges::sort(addresses);
    module.symbols = holders_of(addresses, entry.file->functions());
  }
  for (uint64_t& address : offsets) address &= kAddressMask;
  return module;
}

}  // namespace pskit
