#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace pskit {

// For the hash of an item of several numbers.
inline uint64_t hash_of(uint64_t a, uint64_t b) { return a * 0xff51afd7ed558ccdU + b; }
inline uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

// Keeps each distinct item once, and numbers the items from 0 as they come. An item has == and
// hash_of(). It costs about 12 bytes an item, where a std::unordered_map beside a vector costs 60;
// profiles hold hundreds of thousands of small ones.
template <typename Item>
class Interner {
 public:
  // `key` is an item, or a view of one.
  template <typename Key = Item>
  uint32_t intern(const Key& key) {
    if (2 * items_.size() >= slots_.size()) make_slots(std::max<size_t>(8, 2 * slots_.size()));
    uint32_t& slot = slot_for(key);
    if (slot == kFree) {
      slot = size();
      items_.emplace_back(key);
    }
    return slot;
  }

  void reserve(size_t more) {
    items_.reserve(items_.size() + more);
    // Spare slots make collisions rare, and for a small table they cost nothing.
    const size_t slots = std::bit_ceil((items_.capacity() < 8192 ? 8 : 2) * items_.capacity() + 1);
    if (slots > slots_.size()) make_slots(slots);
  }

  const Item& operator[](uint32_t id) const { return items_[id]; }
  // For the fields that == and hash_of() do not look at.
  Item& amend(uint32_t id) { return items_[id]; }
  uint32_t size() const { return static_cast<uint32_t>(items_.size()); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  template <typename Key>
  uint32_t& slot_for(const Key& key) {
    const size_t last = slots_.size() - 1;
    size_t at = (hash_of(key) * 0x9e3779b97f4a7c15U) >> 32U & last;
    while (slots_[at] != kFree && !(items_[slots_[at]] == key)) at = (at + 1) & last;
    return slots_[at];
  }

  void make_slots(size_t count) {
    slots_.assign(count, kFree);
    for (uint32_t id = 0; id < size(); ++id) slot_for(items_[id]) = id;
  }

  std::vector<Item> items_;
  std::vector<uint32_t> slots_;  // open addressing; its size is a power of two
};

}  // namespace pskit
