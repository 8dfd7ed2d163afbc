#include "psprocess/names/function_labels.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "common/text.hpp"
#include "psprocess/names/short_name.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kEasyLength = 56;
constexpr size_t kFewestMarkDigits = 4;
constexpr size_t kMostMarkDigits = 8;

std::string mark_of(std::string_view function, size_t digits) {
  const uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(function.data()), function.size());
  return fmt::format(" #{:08x}", sum).substr(0, 2 + digits);
}

// Its shortest form, less its outer scopes; and only then less the end of its own name.
std::string fitted(const ShortName& name, size_t width) {
  const std::string& form = name.forms.front();
  if (form.size() <= width) return form;
  const size_t own = std::min(form.rfind(name.own), form.size());
  const size_t room = width - kEllipsis.size();
  const size_t scope = form.find("::", form.size() - room);
  if (scope < own) return std::string(kEllipsis).append(form, scope);
  // Brackets may part its own name, which then is no piece of the form.
  std::string text = form;
  if (own < form.size()) text = std::string(own > 0 ? kEllipsis : "") + name.own;
  if (own + name.own.size() < form.size()) text += kEllipsis;
  if (text.size() <= width) return text;
  size_t end = room;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;
  return text.substr(0, end).append(kEllipsis);
}

// The best first. The last two have marks.
std::vector<std::string> candidates_for(std::string_view function, const ShortName& name,
                                        size_t width) {
  size_t first = 0;
  while (first + 1 < name.forms_without_parameters &&
         name.forms[first + 1].size() <= std::min(width, kEasyLength))
    ++first;
  std::vector<std::string> candidates = {first > 0 ? name.forms[first] : fitted(name, width)};
  for (size_t i = first + 1; i < name.forms.size(); ++i) {
    if (name.forms[i].size() <= width) candidates.push_back(name.forms[i]);
  }
  for (const size_t digits : {kFewestMarkDigits, kMostMarkDigits})
    candidates.push_back(fitted(name, width - 2 - digits) + mark_of(function, digits));
  return candidates;
}

bool is_cut(std::string_view label) {
  return label.starts_with(kEllipsis) || label.ends_with(kEllipsis);
}

// An ellipsis in `label` stands for any text, and so takes in the dots of a name that was cut
// there.
bool matches_label(std::string_view text, std::string_view label) {
  size_t gap = label.find(kEllipsis);
  if (gap == std::string_view::npos) return text == label;
  if (!text.starts_with(label.substr(0, gap))) return false;
  for (size_t at = gap;;) {
    label.remove_prefix(std::min(label.find_first_not_of('.', gap), label.size()));
    gap = label.find(kEllipsis);
    if (gap == std::string_view::npos) return text.substr(at).ends_with(label);
    at = text.find(label.substr(0, gap), at);
    if (at == std::string_view::npos) return false;
    at += gap;
  }
}

}  // namespace

FunctionLabels::FunctionLabels(const std::set<std::string_view>& functions, size_t width) {
  std::map<std::string_view, std::vector<std::string>> waiting;
  // A label must lead back to its function, so it may be no form of another.
  std::map<std::string, size_t> claims;
  for (const std::string_view function : functions) {
    const ShortName name(function);
    shortest_forms_.push_back(name.forms.front());
    const auto& candidates = waiting[function] = candidates_for(function, name, width);
    std::set<std::string> claimed(name.forms.begin(), name.forms.end());
    claimed.insert(candidates.begin(), candidates.end());
    for (const std::string& label : claimed) ++claims[label];
  }
  for (auto& [function, candidates] : waiting) {
    std::erase_if(candidates, [&, own = function](const std::string& text) {
      return text != own && (claims[text] > 1 || functions.contains(text));
    });
    if (!candidates.empty() && candidates.front() != function)
      candidates_.emplace(function, std::move(candidates));
  }
}

// A label that is cut must not match another function either. That takes a pass over them all, so
// it waits until the label is wanted.
std::string_view FunctionLabels::label_of(std::string_view function) const {
  const auto found = candidates_.find(function);
  if (found == candidates_.end()) return function;
  for (const std::string& label : found->second) {
    const auto matches = [&](const std::string& form) { return matches_label(form, label); };
    if (!is_cut(label) || std::ranges::count_if(shortest_forms_, matches) <= 1) return label;
  }
  return function;
}

bool can_be_labelled(std::string_view function, std::string_view label) {
  if (function == label) return true;
  if (const size_t mark = label.rfind(" #"); mark != std::string_view::npos) {
    const size_t digits = label.size() - mark - 2;
    if (digits >= kFewestMarkDigits && label.substr(mark) == mark_of(function, digits)) return true;
  }
  const ShortName name(function);
  if (std::ranges::count(name.forms, label) > 0) return true;
  return is_cut(label) && matches_label(name.forms.front(), label);
}

}  // namespace pskit::psprocess
