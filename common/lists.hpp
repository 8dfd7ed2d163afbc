#pragma once

#include <algorithm>
#include <iterator>
#include <set>
#include <type_traits>
#include <vector>

namespace pskit {

template <typename Item>
void append(std::vector<Item>& to, std::vector<Item> more) {
  to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

template <typename Item>
std::vector<Item> as_list(const std::set<Item>& items) {
  return {items.begin(), items.end()};
}

// For short lists whose order matters.
template <typename Item>
void add_once(std::vector<Item>& to, const std::type_identity_t<Item>& item) {
  if (std::ranges::find(to, item) == to.end()) to.push_back(item);
}

}  // namespace pskit
