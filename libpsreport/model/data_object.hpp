// What samples touched, in a profile that records it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "libpsreport/model/interner.hpp"

namespace pskit {

enum class DataKind { kNotRecorded, kUnknown, kNoAccess, kStack, kGlobal, kHeap, kMappedFile };

// In the order of DataKind. Reports and JSON hold them, so they never change.
inline constexpr std::array<std::string_view, 7> kDataKindNames = {
    "not recorded", "unknown", "no memory access", "stack", "global", "heap", "file"};

inline std::string_view name_of(DataKind kind) {
  return kDataKindNames.at(static_cast<size_t>(kind));
}

// The others are one object each, which is called after its kind.
inline bool has_own_name(DataKind kind) { return kind >= DataKind::kGlobal; }

inline constexpr uint64_t kSharedLineBytes = 64;

// A variable, a mapped file, or all the blocks that one place allocates. Its ids are a Profile's.
struct DataObject {
  DataKind kind = DataKind::kNotRecorded;
  uint32_t name = 0;  // a text
  // Of the heap, until psprocess names it: the locations of the allocating calls, innermost first.
  std::vector<uint32_t> site{};

  // The rest is no part of its identity.
  uint64_t bytes = 0;           // the most that it held at once, in one process; 0 where unknown
  bool is_upper_bound = false;  // `bytes` is a sum of peaks, which may not have come at once
  uint64_t largest_block = 0;   // of a site
  uint32_t file = 0;            // a text: where a named site is
  uint64_t line = 0;

  bool operator==(const DataObject& other) const {
    return kind == other.kind && name == other.name && site == other.site;
  }
};

// A write to a cache line that several threads write. It names its own thread, so that it outlasts
// a merge.
struct SharedWrite {
  int64_t pid = 0;
  int64_t thread = 0;  // its number
  uint64_t address = 0;
  uint64_t bytes = 0;

  bool operator==(const SharedWrite&) const = default;
};

inline uint64_t hash_of(const DataObject& object) {
  uint64_t hash = hash_of(static_cast<uint64_t>(object.kind), object.name);
  for (const uint32_t location : object.site) hash = hash_of(hash, location);
  return hash;
}
inline uint64_t hash_of(const SharedWrite& write) {
  return hash_of(write.address, static_cast<uint64_t>(write.thread));
}

}  // namespace pskit
