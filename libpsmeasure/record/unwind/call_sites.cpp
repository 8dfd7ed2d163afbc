#include "libpsmeasure/record/unwind/call_sites.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstring>

#include "common/lazy_library.hpp"
#include "common/unwind_index.hpp"

namespace pskit {
namespace {

// The samples wait while a binary is scanned.
constexpr size_t kLargestScannedText = size_t{64} << 20U;

constexpr uint8_t kCallOpcode = 0xe8;

bool is_short_jump(uint8_t opcode) { return opcode == 0xeb || (opcode & 0xf0U) == 0x70; }

// Whether these two bytes can come before a 32-bit distance from the end of an instruction.
bool precedes_displacement(uint8_t first, uint8_t second) {
  const bool is_jump = second == 0xe9 || (first == 0x0f && (second & 0xf0U) == 0x80);
  const bool is_relative_operand = (second & 0xc7U) == 0x05;
  return second == kCallOpcode || is_jump || is_relative_operand;
}

template <typename Number>
uint64_t number_at(const char* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return static_cast<uint64_t>(number);
}

}  // namespace

CallSites::CallSites(const ElfFile& file) : text_address_(file.section_address(".text")) {
  GElf_Ehdr header{};
  // Only .text: one unwind entry covers all the stubs of a PLT.
  const size_t text_size = file.section_content(".text").size();
  if (LAZY(ELF, gelf_getehdr)(file.handle(), &header) == nullptr || header.e_machine != EM_X86_64 ||
      text_size > kLargestScannedText) {
    return;
  }
  entry_point_ = header.e_entry;
  starts_ =
      function_starts(file.section_content(".eh_frame_hdr"), file.section_address(".eh_frame_hdr"));
  std::erase_if(starts_, [&](uint64_t start) { return start - text_address_ >= text_size; });
  references_.resize(starts_.size());
  is_start_.resize(text_size);
  for (const uint64_t start : starts_) is_start_[start - text_address_] = true;

  for (const ElfFile::LoadedSegment& segment : file.loaded_segments()) {
    if (segment.is_code) scan_code(segment);
    if (header.e_type == ET_EXEC) {
      scan_addresses<uint32_t>(segment, 1);
    } else {
      scan_addresses<uint64_t>(segment, sizeof(uint64_t));
    }
  }
}

std::optional<uint64_t> CallSites::only_call_to(uint64_t address) const {
  const References* only = only_reference_to(address);
  return only != nullptr ? only->call_offset : std::nullopt;
}

bool CallSites::is_main(uint64_t address) const {
  const References* only = only_reference_to(address);
  const auto from = only != nullptr ? function_at(only->address) : std::nullopt;
  return from && starts_[*from] == entry_point_ && !only->call_offset;
}

void CallSites::scan_code(const ElfFile::LoadedSegment& segment) {
  const char* bytes = segment.bytes.data();
  for (size_t at = 1; at < segment.bytes.size(); ++at) {
    const auto opcode = static_cast<uint8_t>(bytes[at - 1]);
    const uint64_t address = segment.address + at;
    if (is_short_jump(opcode)) add(address + 1 + number_at<int8_t>(bytes + at), address, {});
    const auto earlier = static_cast<uint8_t>(at > 1 ? bytes[at - 2] : 0);
    if (at + 4 > segment.bytes.size() || !precedes_displacement(earlier, opcode)) continue;
    add(address + 4 + number_at<int32_t>(bytes + at), address,
        opcode == kCallOpcode ? std::optional(segment.offset + at + 3) : std::nullopt);
  }
}

template <typename Word>
void CallSites::scan_addresses(const ElfFile::LoadedSegment& segment, size_t step) {
  for (size_t at = -segment.address % step; at + sizeof(Word) <= segment.bytes.size(); at += step)
    add(number_at<Word>(segment.bytes.data() + at), segment.address + at, {});
}

void CallSites::add(uint64_t target, uint64_t address, std::optional<uint64_t> call_offset) {
  if (target - text_address_ >= is_start_.size() || !is_start_[target - text_address_]) return;
  References& references = references_[function_at(target).value()];
  references = {references.count + 1, address, call_offset};
}

std::optional<size_t> CallSites::function_at(uint64_t address) const {
  const auto next = std::ranges::upper_bound(starts_, address);
  if (next == starts_.begin() || address - text_address_ >= is_start_.size()) return std::nullopt;
  return static_cast<size_t>(next - starts_.begin() - 1);
}

const CallSites::References* CallSites::only_reference_to(uint64_t address) const {
  const auto function = function_at(address);
  return function && references_[*function].count == 1 ? &references_[*function] : nullptr;
}

}  // namespace pskit
