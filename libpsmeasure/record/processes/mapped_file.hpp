#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/record/processes/loaded_image.hpp"
#include "libpsmeasure/system/elf_file.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

// What a run has spent on keeping files. Each is bounded, however many libraries there are.
struct KeptFiles {
  size_t bytes = 0;
  size_t descriptors = 0;
  size_t directories = 0;
};

// The very file that a process has mapped. Its path is only a hint: that may be of another mount
// namespace or a chroot, and the file may since have been deleted or replaced, or never have had a
// name. So each candidate is checked against the mapping's build ID, or else its inode, and is
// sought through the process itself where the path fails. Last comes the process's memory.
//
// Once keep() has returned, any thread may open() it, and one at a time may call functions().
class MappedFile {
 public:
  // Null where it cannot be found. With no `sighting`, no process is looked at.
  static std::shared_ptr<MappedFile> find(const Mapping& mapping,
                                          const std::optional<Sighting>& sighting);

  // Its path is one that this process can open, if there is any.
  const Module& module() const { return module_; }
  bool is_binary() const { return is_binary_; }
  // Makes it last, should its path and the process go. To be called at once, or not at all.
  void keep(KeptFiles& kept);

  std::optional<ElfFile> open() const;
  // Whether psprocess, run here and now, would find it.
  bool is_at_its_path() const { return open_at_path().has_value(); }
  // By address, with one name for each.
  const std::vector<Symbol>& functions() const;

 private:
  bool identify_file(UniqueFd file, const Mapping& mapping, uint64_t time);
  bool identify_image(const LoadedImage& loaded, const Mapping& mapping);
  std::optional<ElfFile> open_if_unchanged(UniqueFd file) const;
  std::optional<ElfFile> open_at_path() const;

  Module module_;
  bool is_binary_ = false;
  bool may_hold_descriptor_ = false;
  UniqueFd file_;
  std::optional<LoadedImage> loaded_;
  std::vector<char> copy_;
  mutable std::optional<std::vector<Symbol>> functions_;
};

// As a module that matches no file, where the mapping has no build ID.
Module module_of_lost_file(const Mapping& mapping);

}  // namespace pskit
