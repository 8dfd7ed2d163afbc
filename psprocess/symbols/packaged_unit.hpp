#pragma once

#include <elfutils/libdw.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "psprocess/symbols/inline_tree.hpp"

namespace pskit::psprocess {

// One split unit of a .dwp file, which libdw reads by itself only from version 0.191 on.
//
// A private mapping of the package has its section headers narrowed to the unit's parts, so that
// libdw takes it for a .dwo file. libdw cannot then tie it to its skeleton, which holds the table
// of addresses, so addresses and ranges are read here.
class PackagedUnit {
 public:
  // Null where the package is missing or damaged, or lacks the unit.
  static std::unique_ptr<PackagedUnit> open(const std::string& package, Dwarf_Die skeleton);

  Dwarf_Die root() const { return root_; }
  void for_each_range(Dwarf_Die& die, const RangeConsumer& consume) const;

 private:
  explicit PackagedUnit(Dwarf_Die skeleton) : skeleton_(skeleton) {}

  bool narrow_sections(uint64_t unit_id);
  uint64_t skeleton_attribute(unsigned name, unsigned gnu_name) const;
  uint64_t address_at(uint64_t index) const;
  void read_ranges(uint64_t offset, const RangeConsumer& consume) const;
  void read_range_list(uint64_t offset, const RangeConsumer& consume) const;

  Dwarf_Die skeleton_;
  Dwarf_Die root_{};
  size_t size_ = 0;
  std::shared_ptr<char> image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
  std::string_view addresses_, ranges_, range_lists_;
  uint64_t base_address_ = 0;
  bool is_dwarf5_ = false;
};

}  // namespace pskit::psprocess
