#include "libpsmeasure/record/data/binary_layout.hpp"

#include <elf.h>

#include <algorithm>

#include "common/unwind_index.hpp"
#include "libpsmeasure/record/data/common_blocks.hpp"
#include "libpsmeasure/record/processes/fileless_symbols.hpp"

namespace pskit {
namespace {

constexpr size_t kMostDecodedInstructions = 30000;
constexpr uint64_t kMostFunctionBytes = 1 << 19;

#ifdef __x86_64__
constexpr auto decode_function = decode_x86;
#else
constexpr auto decode_function = decode_aarch64;
#endif

bool may_be_common_block(const Symbol& symbol) {
  return symbol.name.ends_with('_') && (symbol.name[0] != '_' || symbol.name.find("BLNK") < 3);
}

}  // namespace

BinaryLayout::BinaryLayout(Opener open) : open_(std::move(open)) {
  if (const auto file = open_()) segments_ = file->segments();
  std::erase_if(segments_, [](const ElfFile::Segment& own) { return own.type != PT_LOAD; });
}

std::optional<uint64_t> BinaryLayout::address_of_code(uint64_t file_offset) const {
  for (const ElfFile::Segment& segment : segments_) {
    if ((segment.flags & PF_X) != 0 && file_offset < segment.offset + segment.size)
      return file_offset - segment.offset + segment.address;
  }
  return std::nullopt;
}

const ElfFile::Segment* BinaryLayout::segment_at(uint64_t address) const {
  const auto found = std::ranges::find_if(segments_, [&](const ElfFile::Segment& segment) {
    return address - segment.address < segment.memory_size;
  });
  return found != segments_.end() ? &*found : nullptr;
}

const Symbol* BinaryLayout::variable_at(uint64_t address) {
  if (!variables_) read_variables();
  auto found = variables_->upper_bound(address);
  if (found == variables_->begin()) return nullptr;
  const Symbol& symbol = (--found)->second;
  if (address - symbol.start >= symbol.size) return nullptr;
  if (may_be_common_block(symbol)) split_common_block(Symbol(symbol));
  return &std::prev(variables_->upper_bound(address))->second;
}

void BinaryLayout::read_variables() {
  variables_.emplace();
  const auto file = open_();
  if (!file) return;
  for (Symbol& symbol : one_name_each(file->variables()))
    variables_->emplace(symbol.start, std::move(symbol));
}

// Routines may lay one block out in different ways; the first name of each address stands.
void BinaryLayout::split_common_block(const Symbol& block) {
  if (!common_variables_) {
    const auto file = open_();
    common_variables_ = one_name_each(file ? common_variables(*file) : std::vector<Symbol>());
  }
  const uint64_t end = block.start + block.size;
  auto member = std::ranges::lower_bound(*common_variables_, block.start, {}, &Symbol::start);
  for (; member != common_variables_->end() && member->start < end; ++member) {
    const auto next = std::next(member);
    const uint64_t own_end = next != common_variables_->end() ? std::min(next->start, end) : end;
    (*variables_)[member->start] = {member->start, own_end - member->start, member->name};
  }
}

const Access& BinaryLayout::access_of_sample(uint64_t address, bool is_at_fault) {
  const auto [entry, is_new] =
      accesses_.try_emplace(2 * address + (is_at_fault ? 1 : 0), Access{Access::Kind::kUnknown});
  if (const AccessRules* rules = is_new ? rules_around(address) : nullptr)
    entry->second = is_at_fault ? rules->at(address) : rules->before(address);
  return entry->second;
}

const AccessRules* BinaryLayout::rules_around(uint64_t address) {
  if (!function_starts_) {
    function_starts_.emplace();
    const auto file = open_();
    if (!file) return nullptr;
    *function_starts_ = function_starts(file->section_content(".eh_frame_hdr"),
                                        file->section_address(".eh_frame_hdr"));
    for (const Symbol& function : file->functions()) function_starts_->push_back(function.start);
    std::ranges::sort(*function_starts_);
  }
  const auto next = std::ranges::upper_bound(*function_starts_, address);
  const ElfFile::Segment* segment = segment_at(address);
  if (next == function_starts_->begin() || segment == nullptr) return nullptr;
  const uint64_t start = *std::prev(next);
  if (const auto known = functions_.find(start); known != functions_.end()) return &known->second;

  const uint64_t end = std::min({next != function_starts_->end() ? *next : UINT64_MAX,
                                 segment->address + segment->size, start + kMostFunctionBytes});
  const auto file = start >= segment->address && address < end ? open_() : std::nullopt;
  if (!file) return nullptr;
  if (decoded_instructions_ > kMostDecodedInstructions) {
    functions_.clear();
    decoded_instructions_ = 0;
  }
  const std::string code = file->bytes_at(start - segment->address + segment->offset, end - start);
  const AccessRules& rules = functions_.emplace(start, decode_function(code, start)).first->second;
  decoded_instructions_ += rules.size();
  return &rules;
}

}  // namespace pskit
