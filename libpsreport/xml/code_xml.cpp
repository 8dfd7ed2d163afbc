#include "libpsreport/xml/code_xml.hpp"

#include <algorithm>
#include <iterator>

#include "libpsreport/model/stack_sums.hpp"

namespace pskit {
namespace {

void write_module(XmlWriter& xml, const Module& module) {
  xml.open(module.samples.empty() ? "k:binary" : "module").attribute("file", module.path);
  xml.attribute("offset", fmt::format("{:x}", module.offset));
  xml.attribute_if("k:build-id", module.build_id);
  if (module.stamp) {
    xml.attribute("k:size", module.stamp->size).attribute("k:modified", module.stamp->modified);
  }
  if (module.has_file_offsets) xml.attribute("k:addresses", "file-offsets");
  for (const Symbol& symbol : module.symbols) {
    xml.open("k:symbol").attribute("start", fmt::format("{:x}", symbol.start));
    xml.attribute("length", symbol.size).text(symbol.name);
  }
  if (!module.samples.empty()) {
    xml.open("samples");
    for (const Sample& sample : module.samples) {
      xml.open("sample").attribute("pc", fmt::format("{:x}", sample.pc)).text(sample.count);
    }
    xml.close();
  }
  xml.close();
}

void write_source_lines(XmlWriter& xml, const std::vector<SourceLine>& lines) {
  using Functions = std::map<std::string, std::vector<const SourceLine*>>;
  std::map<std::string, std::map<std::string, Functions>> modules;
  for (const SourceLine& line : lines)
    modules[line.module][line.file][line.function].push_back(&line);
  for (const auto& [module, files] : modules) {
    xml.open("module").attribute("name", module);
    for (const auto& [file, functions] : files) {
      xml.open("file").attribute("name", file);
      for (const auto& [function, function_lines] : functions) {
        xml.open("function").attribute("name", function);
        for (const SourceLine* line : function_lines) {
          xml.open("line").attribute("lineno", line->line).text(line->samples);
        }
        xml.close();
      }
      xml.close();
    }
    xml.close();
  }
}

// Neighbours share most of their callers, so each stack lists only the frames after the first
// "kept" of the stack before it.
template <typename Spell>
void write_stacks(XmlWriter& xml, const std::vector<Stack>& stacks, const Spell& spell) {
  const Stack* previous = nullptr;
  for (const Stack& stack : stacks) {
    const auto fresh = previous == nullptr
                           ? stack.frames.begin()
                           : std::ranges::mismatch(stack.frames, previous->frames).in1;
    xml.open("k:stack").attribute("n", stack.samples).attribute_if("region", stack.region);
    if (fresh != stack.frames.begin()) xml.attribute("kept", fresh - stack.frames.begin());
    if (stack.is_truncated) xml.attribute("truncated", "yes");
    std::vector<std::string> frames;
    std::transform(fresh, stack.frames.end(), std::back_inserter(frames), spell);
    xml.text(join(frames, " "));
    previous = &stack;
  }
}

uint64_t address(const XmlNode& node, std::string_view digits) {
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  return node.integer<uint64_t>(digits, 16);
}

Module read_module(const XmlNode& node) {
  Module module;
  module.path = node.required_attribute("file");
  module.offset = address(node, node.attribute("offset").value_or("0"));
  module.has_file_offsets = node.attribute("k:addresses") == "file-offsets";
  module.build_id = node.attribute("k:build-id").value_or("");
  const auto size = node.integer_attribute<uint64_t>("k:size");
  const auto modified = node.integer_attribute<int64_t>("k:modified");
  if (size && modified) module.stamp = FileStamp{*size, *modified};
  for (const XmlNode* symbol : node.children_named("k:symbol")) {
    module.symbols.push_back({address(*symbol, symbol->required_attribute("start")),
                              symbol->integer<uint64_t>(symbol->required_attribute("length")),
                              symbol->text});
  }
  return module;
}

SourceMap read_source_map(const XmlNode& data) {
  SourceMap map;
  map.line_reader = data.attribute("k:line-reader").value_or(data.attribute("mapper").value_or(""));
  for (const XmlNode* note : data.children_named("k:mapping-note")) map.notes.push_back(note->text);
  for (const XmlNode* module : data.children_named("module")) {
    for (const XmlNode* file : module->children_named("file")) {
      for (const XmlNode* function : file->children_named("function")) {
        for (const XmlNode* line : function->children_named("line")) {
          map.lines.push_back({module->required_attribute("name"), file->required_attribute("name"),
                               function->required_attribute("name"),
                               line->integer<uint64_t>(line->required_attribute("lineno")),
                               line->integer<uint64_t>(line->text)});
        }
      }
    }
  }
  return map;
}

template <typename Frame, typename ReadFrame>
StackTable<Frame> read_stacks(const XmlNode& data, const ReadFrame& read_frame) {
  StackSums<Frame> sums;
  // A few bytes can keep a whole stack, so a small file could ask for any amount of memory.
  constexpr size_t kMaxFramesInAll = 50000000;
  size_t frames_in_all = 0;
  std::vector<uint32_t> frames;
  for (const XmlNode* node : data.children_named("k:stack")) {
    const auto kept = node->integer_attribute<size_t>("kept").value_or(0);
    if (kept > frames.size()) node->reject("this stack keeps more frames than the one before has");
    frames.resize(kept);
    for (const std::string& word : words(node->text))
      frames.push_back(sums.intern(read_frame(*node, word)));
    if (frames.empty() || frames.size() > kMaxStoredStackDepth) {
      node->reject("a stack has from 1 to {} frames, and this one has {}", kMaxStoredStackDepth,
                   frames.size());
    }
    if ((frames_in_all += frames.size()) > kMaxFramesInAll)
      node->reject("the stacks have over {} frames in all, which is the limit",
                   with_commas(kMaxFramesInAll));
    sums.add({node->attribute("region").value_or(""), node->attribute("truncated") == "yes", frames,
              node->integer<uint64_t>(node->required_attribute("n"))});
  }
  return sums.table();
}

StackTable<SourceLine> read_named_stacks(const XmlNode& data) {
  const std::vector<const XmlNode*> frames = data.children_named("k:frame");
  return read_stacks<SourceLine>(data, [&](const XmlNode& stack, const std::string& word) {
    const auto index = stack.integer<size_t>(word);
    if (index >= frames.size()) stack.reject("there is no frame {}", index);
    const XmlNode& frame = *frames[index];
    return SourceLine{frame.required_attribute("module"), frame.required_attribute("file"),
                      frame.text, frame.integer<uint64_t>(frame.required_attribute("lineno"))};
  });
}

}  // namespace

void write_code_samples(XmlWriter& xml, const CodeSamples& code) {
  if (!code.source) {
    for (const Module& module : code.modules) write_module(xml, module);
    write_stacks(xml, code.stacks.stacks, [&](uint32_t frame) {
      return fmt::format("{}:{:x}", code.stacks.frames[frame].module, code.stacks.frames[frame].pc);
    });
    return;
  }
  for (const std::string& note : code.source->notes) xml.element("k:mapping-note", note);
  write_source_lines(xml, code.source->lines);
  for (const SourceLine& frame : code.source->stacks.frames) {
    xml.open("k:frame").attribute("module", frame.module).attribute("file", frame.file);
    xml.attribute("lineno", frame.line).text(frame.function);
  }
  write_stacks(xml, code.source->stacks.stacks,
               [](uint32_t frame) { return std::to_string(frame); });
}

bool CodeSamplesReader::consume(const XmlNode& node, const XmlNode& parent) {
  using namespace std::string_view_literals;
  if (node.name == "sample"sv && (parent.name == "samples"sv || parent.name == "module"sv)) {
    samples_.push_back(
        {address(node, node.required_attribute("pc")), node.integer<uint64_t>(node.text)});
    return true;
  }
  if (node.name != "k:binary" && (node.name != "module" || parent.name != "hwpcprofiledata"))
    return false;
  modules_[parent.name].emplace_back(read_module(node)).samples = std::exchange(samples_, {});
  return true;
}

CodeSamples CodeSamplesReader::take(const XmlNode& data, bool is_processed) {
  CodeSamples code;
  code.modules = std::exchange(modules_[data.name], {});
  if (is_processed) {
    code.source = read_source_map(data);
    code.source->stacks = read_named_stacks(data);
    return code;
  }
  code.stacks = read_stacks<CodeAddress>(data, [&](const XmlNode& stack, const std::string& word) {
    const size_t colon = std::min(word.find(':'), word.size() - 1);
    const auto module = stack.integer<uint32_t>(word.substr(0, colon));
    if (module >= code.modules.size()) stack.reject("there is no module {}", module);
    return CodeAddress{module, address(stack, word.substr(colon + 1))};
  });
  return code;
}

}  // namespace pskit
