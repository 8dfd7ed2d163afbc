#include "libpsreport/xml/xml_parser.hpp"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "common/escape.hpp"
#include "common/files.hpp"
#include "common/lazy_library.hpp"

namespace pskit {
namespace {

constexpr size_t kMaxDepth = 64;
constexpr size_t kMaxTextBytes = 10000000;
constexpr size_t kMaxTypedFileBytes = 1 << 20;

#if LIBXML_VERSION >= 21200
using XmlError = const xmlError;
#else
using XmlError = xmlError;
#endif

const char* chars(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

struct FreeContext {
  void operator()(xmlParserCtxt* context) const {
    // libxml2 makes a document to hold a declared entity, and leaves it to the caller.
    LAZY(XML, xmlFreeDoc)(context->myDoc);
    LAZY(XML, xmlFreeParserCtxt)(context);
  }
};
using ParserContext = std::unique_ptr<xmlParserCtxt, FreeContext>;

ParserContext new_context(xmlSAXHandler& handler, void* data) {
  ParserContext context(LAZY(XML, xmlCreatePushParserCtxt)(&handler, data, nullptr, 0, nullptr));
  if (!context) throw std::bad_alloc();
  return context;
}

void set_qualified(std::string& name, const xmlChar* local, const xmlChar* uri,
                   const xmlChar* prefix) {
  name.clear();
  if (prefix != nullptr) {
    const std::string_view space = uri != nullptr ? chars(uri) : "?";
    name.append(space == kXmlNamespace ? "k" : space).push_back(':');
  }
  name.append(chars(local));
}

void restore_exact_bytes(XmlNode& node) {
  for (const auto& [key, digits] : node.attributes) {
    if (!key.starts_with("k:") || !key.ends_with(kExactBytesSuffix)) continue;
    const auto bytes = from_hex(digits);
    if (!bytes) node.reject("{} is not hexadecimal", key);
    const std::string ours = key.substr(0, key.size() - kExactBytesSuffix.size());
    if (ours == "k:text") node.text = *bytes;
    for (auto& [other_key, value] : node.attributes) {
      if (other_key == ours || other_key == ours.substr(2)) value = *bytes;
    }
  }
}

// Builds XmlNodes from libxml2's SAX2 calls. Exceptions cannot cross libxml2's C frames, so the
// first one is kept, and thrown when libxml2 returns.
class TreeBuilder {
 public:
  TreeBuilder(const std::string& name, XmlConsumer consume, int skipped_lines, int options)
      : name_(name), consume_(std::move(consume)), skipped_lines_(skipped_lines) {
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = on_start;
    handler.endElementNs = on_end;
    handler.characters = on_text;
    handler.cdataBlock = on_text;
    handler.entityDecl = on_entity;
    handler.serror = on_error;
    context_ = new_context(handler, this);
    // NOENT only turns &amp; into '&' here: on_entity refuses every declared entity.
    LAZY(XML, xmlCtxtUseOptions)(context_.get(), XML_PARSE_NONET | XML_PARSE_NOENT | options);
  }

  void feed(std::string_view chunk) {
    has_input_ = has_input_ || !trim(chunk).empty();
    LAZY(XML, xmlParseChunk)(context_.get(), chunk.data(), static_cast<int>(chunk.size()), 0);
    if (failure_) std::rethrow_exception(failure_);
  }

  XmlNode finish() {
    if (!has_input_) fail("{} is empty", name_);
    is_finishing_ = true;
    LAZY(XML, xmlParseChunk)(context_.get(), nullptr, 0, 1);
    if (failure_) std::rethrow_exception(failure_);
    if (!root_) fail("{} holds no XML element", name_);
    return std::move(*root_);
  }

 private:
  template <typename Action>
  static void guarded(void* data, const Action& action) {
    auto& self = *static_cast<TreeBuilder*>(data);
    if (self.failure_) return;
    try {
      action(self);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
  }

  static void on_start(void* data, const xmlChar* local, const xmlChar* prefix, const xmlChar* uri,
                       int /*namespace_count*/, const xmlChar** /*namespaces*/, int attribute_count,
                       int /*defaulted_count*/, const xmlChar** attributes) {
    guarded(data, [&](TreeBuilder& self) {
      XmlNode& node = self.open_.emplace_back();
      node.attributes = std::move(self.spare_attributes_);
      node.attributes.resize(static_cast<size_t>(attribute_count));
      set_qualified(node.name, local, uri, prefix);
      node.file = &self.name_;
      node.line = self.line();
      if (self.open_.size() > kMaxDepth) node.reject("elements nest deeper than {}", kMaxDepth);
      // Five pointers each: local name, prefix, URI, start and end of the value.
      for (auto& [key, value] : node.attributes) {
        set_qualified(key, attributes[0], attributes[2], attributes[1]);
        value.assign(chars(attributes[3]), static_cast<size_t>(attributes[4] - attributes[3]));
        attributes += 5;
      }
    });
  }

  static void on_end(void* data, const xmlChar* /*local*/, const xmlChar* /*prefix*/,
                     const xmlChar* /*uri*/) {
    guarded(data, [](TreeBuilder& self) {
      XmlNode& node = self.open_.back();
      if (trim(node.text).size() != node.text.size()) node.text = std::string(trim(node.text));
      restore_exact_bytes(node);
      XmlNode* parent = self.open_.size() > 1 ? &node - 1 : nullptr;
      if (parent == nullptr) {
        self.root_ = std::move(node);
      } else if (self.consume_ && self.consume_(node, *parent)) {
        self.spare_attributes_ = std::move(node.attributes);
      } else {
        parent->children.push_back(std::move(node));
      }
      self.open_.pop_back();
    });
  }

  static void on_text(void* data, const xmlChar* characters, int length) {
    guarded(data, [&](TreeBuilder& self) {
      const std::string_view text(chars(characters), static_cast<size_t>(length));
      if (self.open_.empty() || (self.open_.back().text.empty() && trim(text).empty())) return;
      XmlNode& node = self.open_.back();
      if (node.text.size() + text.size() > kMaxTextBytes)
        node.reject("<{}> holds over 10 MB of text, which is the limit", node.name);
      node.text += text;
    });
  }

  static void on_entity(void* data, const xmlChar* entity, int /*type*/,
                        const xmlChar* /*public_id*/, const xmlChar* /*system_id*/,
                        xmlChar* /*content*/) {
    guarded(data, [&](TreeBuilder& self) {
      LAZY(XML, xmlStopParser)(self.context_.get());
      fail(
          "{}:{}: the entity '{}' is declared, but entities are never expanded; write its text out",
          self.name_, self.line(), chars(entity));
    });
  }

  static void on_error(void* data, XmlError* error) {
    if (error->level == XML_ERR_WARNING) return;
    guarded(data, [&](TreeBuilder& self) {
      fail("{}:{}: {}", self.name_, error->line + self.skipped_lines_, self.explain(*error));
    });
  }

  std::string explain(const xmlError& error) const {
    if (is_finishing_ && !open_.empty()) {
      return fmt::format(
          "the file ends inside <{}> of line {}: it is cut short, or </{}> is missing",
          open_.back().name, open_.back().line, open_.back().name);
    }
    if (error.code == XML_ERR_DOCUMENT_EMPTY) return "this is not XML: it does not start with '<'";
    if (error.code == XML_ERR_ATTRIBUTE_NOT_STARTED || error.code == XML_ERR_STRING_NOT_STARTED) {
      return "a value must stand in straight quotes, as in name=\"value\"";
    }
    return "malformed XML: " + join(words(error.message != nullptr ? error.message : ""), " ");
  }

  int line() const { return LAZY(XML, xmlSAX2GetLineNumber)(context_.get()) + skipped_lines_; }

  const std::string& name_;
  XmlConsumer consume_;
  int skipped_lines_;
  ParserContext context_;
  std::vector<XmlNode> open_;
  decltype(XmlNode::attributes) spare_attributes_;  // spares allocations for each sample
  std::optional<XmlNode> root_;
  std::exception_ptr failure_;
  bool has_input_ = false;
  bool is_finishing_ = false;
};

std::string latin1_to_utf8(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) result += static_cast<char>(0xc0U | (byte >> 6U));
    result += byte >= 0x80 ? static_cast<char>(0x80U | (byte & 0x3fU)) : c;
  }
  return result;
}

// Editors change a file's encoding and leave its prologue alone, so the bytes decide. Returns how
// many blank lines came before the prologue, where libxml2 allows none.
int prepare_typed(std::string_view content, std::string& prepared) {
  // libxml2 recognises UTF-16, the one encoding here with zero bytes, by itself.
  const bool is_wide = content.find('\0') != std::string_view::npos;
  if (content.starts_with("\xef\xbb\xbf")) content.remove_prefix(3);
  const std::string_view blank =
      content.substr(0, is_wide ? 0 : content.find_first_not_of(" \t\r\n"));
  content.remove_prefix(blank.size());
  prepared = is_wide || is_utf8(content) ? std::string(content) : latin1_to_utf8(content);
  return static_cast<int>(std::ranges::count(blank, '\n'));
}

}  // namespace

void start_libxml2() { LAZY(XML, xmlInitParser)(); }

XmlNode parse_xml_stream(const ByteSource& source, const std::string& name,
                         const XmlConsumer& consume) {
  TreeBuilder builder(name, consume, 0, 0);
  std::vector<char> buffer(65536);
  while (const size_t got = source(buffer.data(), buffer.size())) {
    builder.feed({buffer.data(), got});
  }
  return builder.finish();
}

XmlNode parse_typed_xml(std::string_view content, const std::string& name) {
  std::string prepared;
  TreeBuilder builder(name, nullptr, prepare_typed(content, prepared), XML_PARSE_IGNORE_ENC);
  builder.feed(prepared);
  return builder.finish();
}

XmlNode parse_typed_xml_file(const std::string& path) {
  return parse_typed_xml(read_file(path, kMaxTypedFileBytes), path);
}

std::string root_element_of(std::string_view start) {
  struct Search {
    xmlParserCtxt* context = nullptr;
    std::string root{};
  } search;
  xmlSAXHandler handler{};
  handler.initialized = XML_SAX2_MAGIC;
  handler.serror = [](void* /*data*/, XmlError* /*error*/) {};
  handler.startElementNs = [](void* data, const xmlChar* name, auto... /*the rest*/) {
    static_cast<Search*>(data)->root = chars(name);
    LAZY(XML, xmlStopParser)(static_cast<Search*>(data)->context);
  };
  std::string prepared;
  prepare_typed(start, prepared);
  const ParserContext context = new_context(handler, &search);
  search.context = context.get();
  // What is wrong with a document is for its reader to say.
  LAZY(XML, xmlCtxtUseOptions)
  (context.get(), XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_RECOVER);
  LAZY(XML, xmlParseChunk)(context.get(), prepared.data(), static_cast<int>(prepared.size()), 0);
  return search.root;
}

std::string libxml2_version() { return LIBXML_DOTTED_VERSION; }

}  // namespace pskit
