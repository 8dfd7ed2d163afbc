#include <bfd.h>

#include <unordered_map>

#include "common/files.hpp"
#include "psprocess/symbols/line_reader.hpp"

namespace pskit::psprocess {
namespace {

class BfdLineReader : public LineReader {
 public:
  explicit BfdLineReader(const ObjectFile& file) : file_(file), libdw_(make_dw_line_reader(file)) {}

  SourcePlace place_of(uint64_t address) override {
    if (may_be_overlaid(address)) return libdw_->place_of(address);
    const char* function = nullptr;
    return find(address, function);
  }

  std::vector<SourcePlace> places_of(std::span<const uint64_t> addresses) override {
    std::vector<SourcePlace> places;
    places.reserve(addresses.size());
    for (const uint64_t address : addresses) places.push_back(place_of(address));
    return places;
  }

  // There, libbfd takes the dropped function's rows.
  bool may_be_overlaid(uint64_t address) override { return libdw_->may_be_overlaid(address); }

  std::vector<InlinedCall> inlined_at(uint64_t address) override {
    if (may_be_overlaid(address)) return libdw_->inlined_at(address);
    std::vector<InlinedCall> calls;
    const char* function = nullptr;
    if (find(address, function).file.empty()) return calls;
    const char* path = nullptr;
    const char* caller = nullptr;
    for (unsigned line = 0; bfd_find_inliner_info(file_.handle(), &path, &caller, &line);
         function = caller) {
      calls.insert(calls.begin(), {function != nullptr ? function : "", place(path, line)});
    }
    return calls;
  }

  std::string_view enclosing_function_at(uint64_t address) override {
    return libdw_->enclosing_function_at(address);
  }

  bool has_missed_split_units() const override { return libdw_->has_missed_split_units(); }

 private:
  SourcePlace find(uint64_t address, const char*& function) {
    const ObjectFile::Section* section = file_.code_section_at(address);
    const char* path = nullptr;
    unsigned line = 0;
    const bool is_found = section != nullptr &&
                          bfd_find_nearest_line(file_.handle(), section->handle, &no_symbols_,
                                                address - section->start, &path, &function, &line);
    return is_found ? place(path, line) : SourcePlace{};
  }

  SourcePlace place(const char* path, unsigned line) {
    if (path == nullptr) return {};
    const auto [entry, is_new] = paths_.try_emplace(path);
    if (is_new) entry->second = normal_path(path);
    return {entry->second, line};
  }

  const ObjectFile& file_;
  std::unique_ptr<LineReader> libdw_;
  // Given real symbols, libbfd scans them for each address; given no table at all, it loses the
  // lines of compressed DWARF.
  asymbol* no_symbols_ = nullptr;
  std::unordered_map<std::string, std::string> paths_;
};

}  // namespace

std::unique_ptr<LineReader> make_bfd_line_reader(const ObjectFile& file) {
  return std::make_unique<BfdLineReader>(file);
}

}  // namespace pskit::psprocess
