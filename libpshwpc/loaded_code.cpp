#include "libpshwpc/loaded_code.hpp"

#include <link.h>
#include <sched.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>

namespace pskit::api {
namespace {

// How many threads are looking, or this during a fork. They must not exclude each other, since one
// may hold the loader's lock already.
constexpr int kForking = -1;
constinit std::atomic<int> lookers = 0;

struct Search {
  uintptr_t address;
  RegionMemory& memory;
  layout::Mapping* found = nullptr;
};

std::span<const Elf64_Phdr> segments_of(const dl_phdr_info& object) {
  return {object.dlpi_phdr, object.dlpi_phnum};
}

// From memory, since the file may be rebuilt before the report is written.
void copy_build_id(const dl_phdr_info& object, layout::Mapping& mapping) {
  for (const Elf64_Phdr& segment : segments_of(object)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto* notes = reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr);
    const size_t step = segment.p_align == 8 ? 8 : 4;
    const auto aligned = [&](size_t bytes) { return (bytes + step - 1) / step * step; };
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment.p_filesz;) {
      Elf64_Nhdr note{};
      std::memcpy(&note, notes + at, sizeof note);
      const char* name = notes + at + sizeof note;
      const size_t content = aligned(at + sizeof note + note.n_namesz);
      at = aligned(content + note.n_descsz);
      if (at > segment.p_filesz || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != 4 ||
          std::memcmp(name, "GNU", 4) != 0 || note.n_descsz > mapping.build_id.size()) {
        continue;
      }
      mapping.build_id_bytes = note.n_descsz;
      std::memcpy(mapping.build_id.data(), notes + content, note.n_descsz);
    }
  }
}

int look_in(dl_phdr_info* object, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  for (const Elf64_Phdr& segment : segments_of(*object)) {
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type != PT_LOAD || search.address - start >= segment.p_memsz) continue;
    std::array<char, PATH_MAX> buffer{};
    const char* path = buffer.data();
    if (*object->dlpi_name == '\0') {
      if (::readlink("/proc/self/exe", buffer.data(), buffer.size() - 1) < 0) return 1;
    } else if (::realpath(object->dlpi_name, buffer.data()) == nullptr) {
      path = object->dlpi_name;
    }
    const size_t path_bytes = std::strlen(path);
    search.found = search.memory.allocate<layout::Mapping>(path_bytes);
    if (search.found == nullptr) return 1;
    *search.found = {0, start, segment.p_memsz, segment.p_offset, path_bytes, 0, {}};
    std::copy_n(path, path_bytes, layout::after<char>(search.found));
    copy_build_id(*object, *search.found);
    return 1;
  }
  return 0;
}

}  // namespace

layout::Mapping* describe_code_at(uintptr_t address, RegionMemory& memory) noexcept {
  Search search{address, memory};
  for (int others = 0; !lookers.compare_exchange_weak(others, others + 1);) {
    if (others == kForking) ::sched_yield();
    others = std::max(others, 0);
  }
  ::dl_iterate_phdr(look_in, &search);
  --lookers;
  return search.found;
}

void stop_looking_at_code() noexcept {
  for (int none = 0; !lookers.compare_exchange_weak(none, kForking); none = 0) ::sched_yield();
}

void resume_looking_at_code() noexcept { lookers = 0; }

}  // namespace pskit::api
