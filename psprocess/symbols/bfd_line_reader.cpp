#include <bfd.h>

#include <set>

#include "common/files.hpp"
#include "psprocess/symbols/line_reader.hpp"

namespace pskit::psprocess {
namespace {

class BfdLineReader : public LineReader {
 public:
  explicit BfdLineReader(const ObjectFile& file) : file_(file) {}

  SourcePlace place_of(uint64_t address) override {
    const ObjectFile::Section* section = file_.code_section_at(address);
    const char* path = nullptr;
    const char* function = nullptr;
    unsigned line = 0;
    if (section == nullptr ||
        !bfd_find_nearest_line(file_.handle(), section->handle, &no_symbols_,
                               address - section->start, &path, &function, &line) ||
        path == nullptr) {
      return {};
    }
    return {*paths_.insert(normal_path(path)).first, line};
  }

 private:
  const ObjectFile& file_;
  // Given real symbols, libbfd scans them for each address; given no table at all, it loses the
  // lines of compressed DWARF.
  asymbol* no_symbols_ = nullptr;
  std::set<std::string> paths_;
};

}  // namespace

std::unique_ptr<LineReader> make_bfd_line_reader(const ObjectFile& file) {
  return std::make_unique<BfdLineReader>(file);
}

}  // namespace pskit::psprocess
