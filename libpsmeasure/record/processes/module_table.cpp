#include "libpsmeasure/record/processes/module_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "libpsmeasure/record/processes/fileless_symbols.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {
namespace {

constexpr std::string_view kVdso = "[vdso]";
constexpr std::string_view kDeleted = " (deleted)";

bool is_anonymous(const std::string& path) {
  return path.empty() || path.starts_with("//anon") || path.starts_with("/memfd:") ||
         path.starts_with("/dev/zero") || path.starts_with("/SYSV") ||
         (path[0] == '[' && path != kVdso);
}

Module named_module(std::string path) {
  Module module;
  module.path = std::move(path);
  return module;
}

// Only the very file that ran can turn positions in it into addresses.
void convert_to_link_addresses(const std::optional<ElfFile>& file, Module& module) {
  const bool is_all_code = file && std::ranges::all_of(module.samples, [&](const Sample& sample) {
                             return file->link_address(sample.pc).has_value();
                           });
  if (file) module.build_id = file->build_id();
  module.has_file_offsets = !is_all_code;
  if (!is_all_code) return;
  for (Sample& sample : module.samples) sample.pc = *file->link_address(sample.pc);
}

}  // namespace

ModuleTable::ModuleTable() : modules_{named_module("[unknown]"), named_module("[kernel]")} {}

CodeLocation ModuleTable::first_byte_of(const Mapping& mapping, pid_t pid) {
  const bool anonymous = is_anonymous(mapping.path);
  Module module = named_module(anonymous ? "[anonymous]" : mapping.path);
  // Each process makes code of its own, so their addresses must never be added up.
  module.build_id = anonymous ? fmt::format("{:08x}{:08x}", started_, pid) : mapping.build_id;
  if (module.path.ends_with(kDeleted) && !exists(module.path)) {
    module.path.resize(module.path.size() - kDeleted.size());
    if (module.build_id.empty()) module.stamp = FileStamp{};  // matches no file
  } else if (module.is_file()) {
    module.stamp = stamp_of(module.path);
  }
  const auto [entry, is_new] =
      ids_.try_emplace(module.identity(), static_cast<uint32_t>(modules_.size()));
  if (is_new) modules_.push_back(std::move(module));
  if (anonymous) makers_[entry->second] = pid;
  return {entry->second, anonymous ? mapping.start : mapping.file_offset};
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

CodeSamples ModuleTable::describe(const Histogram& histogram,
                                  const StackTable<CodeLocation>& stacks,
                                  std::vector<std::string>& notes) {
  std::map<uint32_t, std::map<uint64_t, uint64_t>> counts;  // by module, then by offset
  for (const CodeLocation& frame : stacks.frames) counts[frame.module][frame.offset] = 0;
  for (const auto& [location, count] : histogram) counts[location.module][location.offset] = count;

  CodeSamples code;
  std::map<CodeLocation, CodeAddress> addresses;
  for (const auto& [id, by_offset] : counts) {
    const auto index = static_cast<uint32_t>(code.modules.size());
    Module& module = code.modules.emplace_back(modules_[id]);
    for (const auto& [offset, count] : by_offset) module.samples.push_back({offset, count});
    if (id == kKernel) kernel_.name_and_rebase(module, notes);
    if (module.is_file()) convert_to_link_addresses(open(id), module);
    if (module.path == kVdso) module.symbols = vdso_symbols(module.samples);
    if (const auto maker = makers_.find(id); maker != makers_.end()) {
      module.symbols = jit_symbols(maker->second, start_time_of(maker->second).value_or(started_),
                                   module.samples);
    }

    std::map<uint64_t, uint64_t> by_pc;
    auto sample = module.samples.begin();
    for (const auto& [offset, count] : by_offset) {
      const uint64_t pc = (sample++)->pc & kAddressMask;
      if (!stacks.frames.empty()) addresses[{id, offset}] = {index, pc};
      if (count > 0) by_pc[pc] += count;
    }
    module.samples.clear();
    for (const auto& [pc, count] : by_pc) module.samples.push_back({pc, count});
  }
  StackSums<CodeAddress> sums;
  sums.add(stacks, [&](const CodeLocation& frame) { return std::array{addresses.at(frame)}; });
  code.stacks = sums.table();
  return code;
}

}  // namespace pskit
