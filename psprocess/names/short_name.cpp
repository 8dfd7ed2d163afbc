#include "psprocess/names/short_name.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

constexpr unsigned kMostNesting = 64;
constexpr unsigned kDeepestForm = 4;

// Text, an operator's name, or brackets with what stands between their commas.
struct Piece {
  std::string text{};
  char bracket = 0;
  bool is_operator = false;
  std::vector<std::vector<Piece>> items{};
};
using Pieces = std::vector<Piece>;

char closer_of(char bracket) { return bracket == '(' ? ')' : static_cast<char>(bracket + 2); }

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

void replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
}

std::string without_noise(std::string name) {
  for (const char* space : {"::__cxx11::", "::__1::", "::__ndk1::", "::_V2::"})
    replace_all(name, space, "::");
  replace_all(name, "(anonymous namespace)::", "");
  replace_all(name, ") const::", ")::");
  for (size_t tag = 0; (tag = name.find("[abi:", tag)) != std::string::npos;)
    name.erase(tag, std::min(name.find(']', tag), name.size() - 1) + 1 - tag);
  return name;
}

class NameParser {
 public:
  explicit NameParser(std::string_view name) : rest_(name) {}

  // Empty where brackets do not pair up.
  std::optional<Pieces> parse() {
    Pieces pieces = sequence(0, 0);
    return is_broken_ || !rest_.empty() ? std::nullopt : std::optional(std::move(pieces));
  }

 private:
  // Up to the closer, or a comma before it.
  Pieces sequence(char closer, unsigned depth) {
    Pieces pieces;
    while (!rest_.empty() && rest_[0] != closer && !(closer != 0 && rest_[0] == ',')) {
      const bool follows_text =
          !pieces.empty() && pieces.back().bracket == 0 && !pieces.back().is_operator;
      const size_t length =
          follows_text && is_in_word(pieces.back().text.back()) ? 0 : operator_length();
      if (length > 0) {
        pieces.push_back({.text = take(length), .is_operator = true});
      } else if (contains("<([{", rest_.substr(0, 1))) {
        pieces.push_back(group(depth));
      } else {
        if (!follows_text) pieces.emplace_back();
        pieces.back().text += take(rest_.starts_with("->") ? 2 : 1);
      }
    }
    return pieces;
  }

  Piece group(unsigned depth) {
    Piece piece{.bracket = take(1)[0]};
    for (char next = ','; next == ',' && depth < kMostNesting;) {
      piece.items.push_back(sequence(closer_of(piece.bracket), depth + 1));
      next = take(1)[0];
      if (next == closer_of(piece.bracket)) return piece;
      if (rest_.starts_with(' ')) take(1);
    }
    is_broken_ = true;
    rest_ = {};
    return piece;
  }

  size_t operator_length() const {
    constexpr std::string_view kWord = "operator";
    if (!rest_.starts_with(kWord)) return 0;
    const std::string_view sign = rest_.substr(kWord.size());
    // A space keeps the name of operator< apart from its template arguments.
    for (const std::string_view own :
         {"()", "[]", "<=>", "<<=", ">>=", "<< ", "<<", ">>", "<=", ">=", "< ", "<", "->*", "->",
          ">", ",", " new[]", " delete[]"}) {
      if (sign.starts_with(own)) return kWord.size() + own.size();
    }
    return sign.starts_with(' ') ? kWord.size() + 1 : 0;
  }

  std::string take(size_t count) {
    std::string text(rest_.substr(0, count));
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string_view rest_;
  bool is_broken_ = false;
};

bool is_default_argument(const Pieces& argument) {
  constexpr std::array kDefaults = {"std::allocator", "std::char_traits", "std::less",
                                    "std::hash",      "std::equal_to",    "std::default_delete"};
  return !argument.empty() && std::ranges::count(kDefaults, argument[0].text) > 0;
}

struct Detail {
  unsigned depth = 0;  // of the template arguments that are shown
  bool has_parameters = false;
};

std::string render(std::span<const Piece> pieces, Detail detail, bool is_outermost);

std::string render_group(const Piece& group, std::string_view owner, Detail detail) {
  std::span<const Pieces> items = group.items;
  if (group.bracket == '<') {
    const bool has_defaults =
        contains(owner, "std::") && !owner.ends_with("pair") && !owner.ends_with("tuple");
    while (has_defaults && items.size() > 1 && is_default_argument(items.back()))
      items = items.first(items.size() - 1);
    const bool is_of_text = contains(owner, "std::basic_") && items.size() == 1;
    if (detail.depth == 0 && !is_of_text) return std::string("<").append(kEllipsis).append(">");
    detail.depth -= std::min(detail.depth, 1U);
  }
  std::vector<std::string> texts;
  for (const Pieces& item : items) texts.emplace_back(trim(render(item, detail, false)));
  return group.bracket + join(texts, ", ") + closer_of(group.bracket);
}

std::string render(std::span<const Piece> pieces, Detail detail, bool is_outermost) {
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    // Those of a function in which a lambda or a class is local.
    const bool is_of_scope = i + 1 < pieces.size() && pieces[i + 1].text.starts_with("::");
    if (piece.bracket == '(' && !detail.has_parameters && (is_outermost || is_of_scope)) continue;
    if (piece.bracket == 0) {
      text += piece.text;
    } else if (piece.bracket == '{') {
      text += "{" + render(piece.items[0], detail, true) + "}";
    } else {
      text += render_group(piece, i > 0 ? pieces[i - 1].text : "", detail);
    }
    const size_t basic = text.ends_with("<char>") ? text.rfind("std::basic_") : std::string::npos;
    if (basic != std::string::npos && text.find('<', basic) == text.size() - 6)
      text.erase(text.size() - 6).erase(basic + 5, 6);
  }
  return text;
}

// Only a template has one. `name` is all before the parameters.
void drop_return_type(Pieces& name) {
  if (name.empty() || name.back().bracket != '<') return;
  const auto own = std::ranges::find(name, true, &Piece::is_operator);
  for (auto piece = own; piece-- != name.begin();) {
    if (const size_t space = piece->text.rfind(' '); space != std::string::npos) {
      piece->text.erase(0, space + 1);
      name.erase(name.begin(), piece);
      return;
    }
    if (piece == name.begin()) return;
  }
}

// Rust's "<Type as Trait>::method" becomes "Type::method".
Pieces without_trait(const Pieces& name) {
  if (name.size() < 2 || name[0].bracket != '<' || name[0].items.size() != 1) return name;
  Pieces pieces;
  for (const Piece& piece : name[0].items[0]) {
    pieces.push_back(piece);
    const size_t trait = piece.text.find(" as ");
    if (trait == std::string::npos) continue;
    pieces.back().text.erase(trait);
    break;
  }
  pieces.insert(pieces.end(), name.begin() + 1, name.end());
  return pieces;
}

std::string own_name_in(const Pieces& name) {
  std::string text;
  for (const Piece& piece : name) {
    if (piece.bracket != '<' && piece.bracket != '(') text += render({&piece, 1}, {}, true);
  }
  while (text.ends_with("::")) text.erase(text.size() - 2);
  size_t scope = text.rfind("::", text.find("operator "));
  // "operator()" and "{{closure}}" say little without what they are of.
  const bool is_nameless = text.ends_with("operator()") || text.ends_with("}");
  if (is_nameless && scope != std::string::npos && scope > 0) scope = text.rfind("::", scope - 1);
  return std::string(trim(scope == std::string::npos ? text : text.substr(scope + 2)));
}

}  // namespace

ShortName::ShortName(std::string_view name) : forms{std::string(name)}, own(name) {
  // Python's "py::f:/path/to/file.py".
  if (const size_t file = name.find(':', 4); name.starts_with("py::") && file != name.npos) {
    own = name.substr(0, file);
    forms.insert(forms.begin(), own);
    return;
  }
  const bool is_plain = name.find_first_of("<(") == name.npos && !contains(name, "::");
  const auto whole = is_plain ? std::nullopt : NameParser(without_noise(own)).parse();
  if (!whole) return;
  // What follows the parameters: qualifiers, and the marks of a clone or of a static twin.
  const auto is_after_name = [](const Piece& piece) {
    return piece.bracket == '[' ||
           (piece.bracket == 0 && !piece.is_operator && piece.text.starts_with(' '));
  };
  auto tail = whole->end();
  while (tail - whole->begin() > 1 && is_after_name(tail[-1])) --tail;
  const auto parameters = tail - whole->begin() > 1 && tail[-1].bracket == '(' ? tail - 1 : tail;
  Pieces function(whole->begin(), parameters);
  if (parameters != tail) drop_return_type(function);
  std::string marks;
  for (auto piece = tail; piece != whole->end(); ++piece) {
    if (piece->bracket == '[') marks += " " + render({&*piece, 1}, {}, false);
  }
  forms.clear();
  const Pieces method = without_trait(function);
  own = own_name_in(method);
  for (unsigned depth = 0; depth <= kDeepestForm; ++depth)
    add_once(forms, std::string(trim(render(method, {depth}, true))) + marks);
  forms_without_parameters = forms.size();
  function.insert(function.end(), parameters, whole->end());
  // In Rust's form, the first brackets are no template's.
  const unsigned first = function.empty() || function[0].bracket != '<' ? 0 : 1;
  for (unsigned depth = first; depth <= kDeepestForm; ++depth)
    add_once(forms, render(function, {depth, true}, true));
}

}  // namespace pskit::psprocess
