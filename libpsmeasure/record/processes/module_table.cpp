#include "libpsmeasure/record/processes/module_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "libpsmeasure/record/processes/fileless_symbols.hpp"

namespace pskit {
namespace {

constexpr std::string_view kVdso = "[vdso]";
constexpr std::string_view kDeleted = " (deleted)";

bool is_anonymous(const std::string& path) {
  return path.empty() || path.starts_with("//anon") || path.starts_with("/memfd:") ||
         path.starts_with("/dev/zero") || path.starts_with("/SYSV") ||
         (path[0] == '[' && path != kVdso);
}

// Only the very file that ran can turn positions in it into addresses.
void convert_to_link_addresses(const std::optional<ElfFile>& file, Module& module,
                               std::vector<uint64_t>& offsets) {
  const auto is_code = [&](uint64_t offset) { return file->link_address(offset).has_value(); };
  if (file) module.build_id = file->build_id();
  module.has_file_offsets = !file || !std::ranges::all_of(offsets, is_code);
  if (module.has_file_offsets) return;
  for (uint64_t& offset : offsets) offset = *file->link_address(offset);
}

}  // namespace

ModuleTable::ModuleTable() : modules_{Module{"[unknown]"}, Module{"[kernel]"}} {}

CodeLocation ModuleTable::first_byte_of(const Mapping& mapping, pid_t pid) {
  const bool anonymous = is_anonymous(mapping.path);
  Module module{anonymous ? "[anonymous]" : mapping.path};
  // Each process makes code of its own, so their addresses must never be added up.
  module.build_id = anonymous ? fmt::format("{:08x}{:08x}", started_, pid) : mapping.build_id;
  if (module.path.ends_with(kDeleted) && !exists(module.path)) {
    module.path.resize(module.path.size() - kDeleted.size());
    if (module.build_id.empty()) module.stamp = FileStamp{};  // matches no file
  } else if (module.is_file()) {
    module.stamp = stamp_of(module.path);
  }
  const uint32_t id = intern(std::move(module));
  if (anonymous) makers_[id] = pid;
  return {id, anonymous ? mapping.start : mapping.file_offset};
}

uint32_t ModuleTable::add_linked(const std::string& path) {
  Module module{path};
  if (const auto file = ElfFile::open(path)) {
    module.build_id = file->build_id();
    module.stamp = stamp_of(path);
  }
  const uint32_t id = intern(std::move(module));
  linked_.insert(id);
  return id;
}

uint32_t ModuleTable::intern(Module module) {
  const auto [entry, is_new] =
      ids_.try_emplace(module.identity(), static_cast<uint32_t>(modules_.size()));
  if (is_new) modules_.push_back(std::move(module));
  return entry->second;
}

std::optional<ElfFile> ModuleTable::open(uint32_t id) const {
  const Module& module = modules_[id];
  if (!module.is_file()) return module.path == kVdso ? ElfFile::open_vdso() : std::nullopt;
  auto file = ElfFile::open(module.path);
  const bool is_same =
      file && (module.build_id.empty() ? module.stamp && stamp_of(module.path) == module.stamp
                                       : file->build_id() == module.build_id);
  return is_same ? std::move(file) : std::nullopt;
}

Module ModuleTable::describe(uint32_t id, std::vector<uint64_t>& offsets, Caveats& caveats) const {
  Module module = modules_[id];
  if (id == kKernel) module.symbols = kernel_->name_and_rebase(offsets, caveats);
  if (module.is_file() && !linked_.contains(id))
    convert_to_link_addresses(open(id), module, offsets);
  if (module.path == kVdso) module.symbols = vdso_symbols(offsets);
  if (const auto maker = makers_.find(id); maker != makers_.end()) {
    const pid_t pid = maker->second;
    module.symbols = jit_symbols(pid, start_time_of(pid).value_or(started_), offsets);
  }
  for (uint64_t& address : offsets) address &= kAddressMask;
  return module;
}

}  // namespace pskit
