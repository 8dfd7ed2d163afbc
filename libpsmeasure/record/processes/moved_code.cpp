#include "libpsmeasure/record/processes/moved_code.hpp"

#include <elf.h>

#include <algorithm>

namespace pskit {
namespace {

constexpr uint64_t kComparedBytes = 256;

// What is left of the binary, if it is one, lies next to the hole.
std::vector<Mapping> files_around(const Mapping& fileless, pid_t task) {
  std::vector<Mapping> around;
  for (Mapping& mapping : mappings_of(task)) {
    if (!mapping.file || mapping.path == fileless.path || is_anonymous(mapping.path)) continue;
    const bool is_after = mapping.start > fileless.start;
    if (!is_after) around.clear();
    around.push_back(std::move(mapping));
    if (is_after) break;
  }
  return around;
}

// What may have been added to the binary's addresses. Two segments can share a page of the file.
std::vector<uint64_t> possible_biases(const ElfFile& file, const Mapping& mapping) {
  std::vector<uint64_t> biases;
  for (const ElfFile::Segment& load : file.segments()) {
    if (load.type == PT_LOAD && load.offset < mapping.file_offset + mapping.length &&
        mapping.file_offset < load.offset + load.size) {
      biases.push_back(mapping.start - mapping.file_offset + load.offset - load.address);
    }
  }
  return biases;
}

}  // namespace

std::optional<MovedCode> find_moved_code(const Mapping& fileless, pid_t task,
                                         const Sighting& sighting, ModuleTable& modules) {
  for (const Mapping& neighbor : files_around(fileless, task)) {
    const auto module = modules.add_binary(neighbor, sighting);
    const auto file = module ? modules.open(*module) : std::nullopt;
    if (!file) continue;
    for (const uint64_t bias : possible_biases(*file, neighbor)) {
      for (const ElfFile::Segment& load : file->segments()) {
        const uint64_t start = std::max(fileless.start, bias + load.address);
        const uint64_t end =
            std::min(fileless.start + fileless.length, bias + load.address + load.size);
        if (load.type != PT_LOAD || (load.flags & PF_X) == 0 || start >= end) continue;
        const uint64_t offset = start - bias - load.address + load.offset;
        const size_t size = std::min(end - start, kComparedBytes);
        if (memory_of(task, start, size) == file->bytes_at(offset, size))
          return MovedCode{start, end - start, {*module, offset}};
      }
    }
  }
  return std::nullopt;
}

}  // namespace pskit
