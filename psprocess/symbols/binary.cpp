#include "psprocess/symbols/binary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <cstring>

#include "common/files.hpp"
#include "common/unwind_index.hpp"

namespace pskit::psprocess {

namespace {

// libdw works on another thread, while libbfd goes on with symbols on this one.
std::launch launch_for(Mapper mapper) {
  return mapper == Mapper::kBfd ? std::launch::deferred
                                : std::launch::async | std::launch::deferred;
}

std::future<std::unique_ptr<LineReader>> start_reading_lines(const ObjectFile& file,
                                                             Mapper mapper) {
  if (!file.has_line_table()) return {};
  return std::async(launch_for(mapper),
                    mapper == Mapper::kBfd ? make_bfd_line_reader : make_dw_line_reader,
                    std::cref(file));
}

}  // namespace

Binary::Binary(std::unique_ptr<ObjectFile> object,
               const std::vector<std::string>& debug_directories, Mapper mapper)
    : launch_(launch_for(mapper)),
      object_(std::move(object)),
      debug_file_(object_->has_line_table() ? nullptr
                                            : object_->separate_debug_file(debug_directories)),
      lines_(start_reading_lines(debug_file_ ? *debug_file_ : *object_, mapper)),
      functions_(symbols_.read(*object_, debug_file_.get())) {}

bool Binary::is_stripped() const {
  return !object_->has_symbol_table() && !(debug_file_ && debug_file_->has_symbol_table()) &&
         !symbols_.has_mini_debug_info();
}

const std::string& Binary::function_at(uint64_t address) {
  if (address >= last_range_.start && address < last_range_.end) return *last_name_;
  const CodeSymbol* symbol = functions_.find(address);
  const uint64_t start = symbol != nullptr ? symbol->start : extent_at(address).start;
  std::string& name = names_[start];
  if (name.empty()) {
    name = symbol != nullptr ? functions_.name_of(*symbol)
                             : fmt::format("{}+{:#x}", base_name(object_->path()), start);
  }
  if (symbol != nullptr) {
    last_range_ = {address, std::min(start + symbol->size, functions_.next_start(address))};
    last_name_ = &name;
  }
  return name;
}

std::vector<SourcePlace> Binary::places_of(std::span<const uint64_t> addresses) {
  if (!has_lines()) return std::vector<SourcePlace>(addresses.size());
  auto places = std::async(launch_, [&] { return lines_.get()->places_of(addresses); });
  for (const uint64_t address : addresses) function_at(address);
  return places.get();
}

// `address` is that of the instruction's last byte, as a caller's is.
std::string Binary::import_called_at(uint64_t address) {
  constexpr std::string_view kStub = "@plt";
  const uint64_t end = address + 1;
  const std::string code = object_->code_in({end - 5, end});
  if (code.size() != 5) return "";
  int32_t word = 0;
  std::memcpy(&word, &code[1], sizeof word);
  uint64_t target = 0;
  if (object_->is_x86() && code[0] == '\xe8') target = end + static_cast<uint64_t>(word);
  // Arm's BL has its distance, in instructions, in the lower 26 bits.
  if (!object_->is_x86() && static_cast<uint32_t>(word) >> 26U == 0x25)
    target = end - 4 +
             static_cast<uint64_t>(static_cast<int32_t>(static_cast<uint32_t>(word) << 6U) / 16);
  const CodeSymbol* stub = functions_.find(target);
  if (stub == nullptr || !stub->name.ends_with(kStub)) return "";
  return demangle(std::string(stub->name.substr(0, stub->name.size() - kStub.size())));
}

CodeRange Binary::extent_at(uint64_t address) {
  if (const CodeSymbol* symbol = functions_.find(address))
    return {symbol->start, symbol->start + symbol->size};
  constexpr uint64_t kFewInstructions = 32;
  if (!function_starts_) {
    const auto [index_address, index] = object_->section_named(".eh_frame_hdr");
    function_starts_ = function_starts(index, index_address);
  }
  const auto next = std::ranges::upper_bound(*function_starts_, address);
  const ObjectFile::Section* section = object_->code_section_at(address);
  const uint64_t start = next != function_starts_->begin() ? *std::prev(next) : 0;
  if (section == nullptr || !section->holds(start) || start < functions_.start_of_gap(address)) {
    return {address, address + kFewInstructions};
  }
  return {start, next != function_starts_->end() ? *next : section->start + section->size};
}

}  // namespace pskit::psprocess
