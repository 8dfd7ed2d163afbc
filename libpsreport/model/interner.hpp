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
    if (slotted_ < size() || 2 * items_.size() >= slots_.size()) fill_slots();
    uint32_t& slot = slot_for(key);
    if (slot == kFree) {
      items_.emplace_back(key);
      slot = slotted_++;
    }
    return slot;
  }

  // Of an item that is known to be new. It is hashed only if something is interned later.
  uint32_t append(const Item& item) {
    items_.push_back(item);
    return size() - 1;
  }

  // For this many in all.
  void reserve(uint32_t count) {
    if (count <= items_.capacity()) return;
    // Not just `count`, or a sum of many profiles would be copied for each.
    items_.reserve(std::max<size_t>(count, 2 * items_.size()));
    expected_ = count;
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

  void fill_slots() {
    const size_t needed = 2 * size_t{std::max({size(), expected_, 2U})} + 1;
    if (slots_.size() < needed) {
      slots_.assign(std::bit_ceil(needed), kFree);
      slotted_ = 0;
    }
    for (; slotted_ < size(); ++slotted_) slot_for(items_[slotted_]) = slotted_;
  }

  std::vector<Item> items_;
  std::vector<uint32_t> slots_;  // open addressing; its size is a power of two
  uint32_t slotted_ = 0;         // the first so many items have a slot
  uint32_t expected_ = 0;
};

}  // namespace pskit
