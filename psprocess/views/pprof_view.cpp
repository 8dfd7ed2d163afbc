#include <zlib.h>

#include <map>

#include "common/escape.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/views/protobuf_writer.hpp"
#include "psprocess/views/stack_exports.hpp"

namespace pskit::psprocess {
namespace {

// The field numbers of pprof's profile.proto.
enum ProfileField {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStrings,
  kComment = 13,
  kDefaultSampleType
};
enum ValueTypeField { kType = 1, kUnit };
enum SampleField { kLocationIds = 1, kValues, kLabel };
enum LabelField { kKey = 1, kText };
enum EntryField { kId = 1 };  // of mappings, locations and functions
enum MappingField {
  kStart = 2,
  kLimit,
  kFileOffset,
  kModuleName,
  kBuildId,
  kHasFunctions,
  kHasFiles,
  kHasLines,
  kHasInlines
};
enum LocationField { kMappingId = 2, kAddress, kLine };
enum LineField { kFunctionId = 1, kLineNumber };
enum FunctionField { kName = 2, kFileName = 4 };

std::string gzipped(std::string bytes) {
  constexpr int kGzipWindow = 15 + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// Each entry is written when it is first needed. A message is built apart, since its strings join
// the profile meanwhile.
class PprofWriter {
 public:
  PprofWriter(size_t profiles, Symbolizer& symbolizer)
      : columns_(2 * profiles), symbolizer_(symbolizer) {
    string_id("");
  }

  // A profile has two columns: its samples, and the events that they stand for.
  void add(const Part& part) {
    const Profile& profile = *part.profile();
    const Column& column = part.column();
    const Unit unit = column.event.unit;
    const std::string event =
        (part.report().method.is_simulated() ? "simulated_" : "") + column.event.name;
    const std::string samples = columns_ > 2 ? event + "_samples" : "samples";
    add_type(samples, "count");
    add_type(event, unit == Unit::kNanoseconds    ? "nanoseconds"
                    : unit == Unit::kMicroseconds ? "microseconds"
                                                  : "count");
    if (column_ == 0) output_.add_number(kDefaultSampleType, string_id(samples));
    for (const std::string& note : notes_on(part.report()))
      output_.add_number(kComment, string_id(note));

    if (column_ == 0) add_main_mapping(part);
    std::vector<uint64_t> location_ids(profile.locations.size());
    for (const SampleId id : samples_in_order(profile)) {
      const std::string& region = profile.texts[profile.labels[profile.samples[id].labels].region];
      std::vector<uint64_t> locations;
      for (StackId at = profile.samples[id].stack; at != 0; at = profile.stacks[at].caller) {
        const LocationId frame = profile.stacks[at].location;
        if (location_ids[frame] == 0) location_ids[frame] = add_location(profile, frame);
        locations.push_back(location_ids[frame]);
      }
      std::vector<uint64_t> values(columns_);
      values[column_] = profile.value(id, 0);
      values[column_ + 1] = profile.value(id, 0) * column.period;
      add_message(kSample, [&](ProtobufWriter& sample) {
        sample.add_packed(kLocationIds, locations);
        sample.add_packed(kValues, values);
        if (region.empty()) return;
        ProtobufWriter label;
        label.add_number(kKey, string_id("region"));
        label.add_number(kText, string_id(region));
        sample.add_bytes(kLabel, label.bytes());
      });
    }
    column_ += 2;
  }

  std::string finish() { return gzipped(output_.bytes()); }

 private:
  template <typename Fill>
  void add_message(ProfileField field, const Fill& fill) {
    ProtobufWriter message;
    fill(message);
    output_.add_bytes(field, message.bytes());
  }

  void add_type(const std::string& type, const std::string& unit) {
    add_message(kSampleType, [&](ProtobufWriter& message) {
      message.add_number(kType, string_id(type));
      message.add_number(kUnit, string_id(unit));
    });
  }

  uint64_t string_id(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) output_.add_bytes(kStrings, printable(text));
    return entry->second;
  }

  template <typename Key, typename Fill>
  uint64_t entry_id(ProfileField field, std::map<Key, uint64_t>& ids, const Key& key,
                    const Fill& fill) {
    if (const auto known = ids.find(key); known != ids.end()) return known->second;
    const uint64_t id = ids.emplace(key, ids.size() + 1).first->second;
    add_message(field, [&](ProtobufWriter& message) {
      message.add_number(kId, id);
      fill(message);
    });
    return id;
  }

  // pprof turns an address back into the file's by the mapping. Libraries are all linked near 0, so
  // each is given room of its own.
  static uint64_t base_of(uint64_t mapping_id, const ObjectFile* file) {
    return file != nullptr && !file->is_position_independent() ? 0 : mapping_id * kMappingRoom;
  }

  // Null where there is no file with the module's code.
  const ObjectFile* file_of(const Module& module) {
    const Binary* binary = symbolizer_.namer_of(module).binary();
    return binary != nullptr && !binary->object().code_sections().empty() ? &binary->object()
                                                                          : nullptr;
  }

  // pprof takes the first mapping for the program's.
  void add_main_mapping(const Part& part) {
    const Profile& profile = *part.profile();
    const auto is_in_program = [&](const Location& location) {
      return location.has_address() &&
             profile.modules[location.module].path == part.report().execution.executable;
    };
    const auto found = std::ranges::find_if(profile.locations, is_in_program);
    if (found == profile.locations.end()) return;
    mapping_id(profile.modules[found->module], true, file_of(profile.modules[found->module]));
  }

  uint64_t mapping_id(const Module& module, bool has_addresses, const ObjectFile* file) {
    const auto key = std::pair(module.identity(), has_addresses);
    return entry_id(kMapping, mappings_, key, [&](ProtobufWriter& mapping) {
      const uint64_t base = base_of(mappings_.size(), file);
      if (file != nullptr) {
        constexpr uint64_t kPage = 4096;
        const auto [first, last] =
            std::ranges::minmax(file->code_sections(), {}, &ObjectFile::Section::start);
        mapping.add_number(kStart, base + first.start / kPage * kPage);
        // -disasm gives up on a mapping if the first address that it tries, which is any, lies
        // outside. With no limit it holds them all, and pprof goes by its start and offset alone.
        const bool is_endless =
            mappings_.size() == 1 && (base == 0 || first.start == first.file_offset);
        const uint64_t end = base + (last.start + last.size + kPage - 1) / kPage * kPage;
        mapping.add_number(kLimit, is_endless ? kAddressMask + 1 : end);
        mapping.add_number(kFileOffset, first.file_offset / kPage * kPage);
      } else if (has_addresses) {
        mapping.add_number(kStart, base);
        mapping.add_number(kLimit, base + kMappingRoom);
      }
      mapping.add_number(kModuleName, string_id(file != nullptr ? file->path() : module.path));
      if (module.is_file() && !module.build_id.empty()) {
        mapping.add_number(kBuildId, string_id(module.build_id));
      }
      // So pprof keeps our names.
      for (const MappingField flag : {kHasFunctions, kHasFiles, kHasLines, kHasInlines})
        mapping.add_number(flag, 1);
    });
  }

  uint64_t function_id(const std::string& name, const std::string& file) {
    return entry_id(kFunction, functions_, std::pair(name, file), [&](ProtobufWriter& function) {
      function.add_number(kName, string_id(name));
      function.add_number(kFileName, string_id(file));
    });
  }

  uint64_t add_location(const Profile& profile, LocationId id) {
    const Location& own = profile.locations[id];
    const Module& module = profile.modules[own.module];
    const ObjectFile* file = nullptr;
    std::optional<uint64_t> address;
    if (own.has_address()) {
      file = file_of(module);
      address = file != nullptr ? symbolizer_.namer_of(module).link_address(own.address)
                                : own.address % kMappingRoom;
    }
    add_message(kLocation, [&](ProtobufWriter& location) {
      const uint64_t mapping = mapping_id(module, own.has_address(), file);
      location.add_number(kId, ++locations_);
      location.add_number(kMappingId, mapping);
      if (address) location.add_number(kAddress, base_of(mapping, file) + *address);
      for (LineId at = own.line; at != 0; at = profile.lines[at].inlined_into) {
        const Line& source = profile.lines[at];
        ProtobufWriter line;
        line.add_number(kFunctionId,
                        function_id(profile.texts[source.function], profile.texts[source.file]));
        line.add_number(kLineNumber, source.number);
        location.add_bytes(kLine, line.bytes());
      }
    });
    return locations_;
  }

  static constexpr uint64_t kMappingRoom = uint64_t{1} << 48U;

  size_t columns_;
  Symbolizer& symbolizer_;
  size_t column_ = 0;
  ProtobufWriter output_;
  std::map<std::string, uint64_t> strings_;
  std::map<std::pair<Module::Identity, bool>, uint64_t> mappings_;
  std::map<std::pair<std::string, std::string>, uint64_t> functions_;
  uint64_t locations_ = 0;
};

}  // namespace

std::string pprof_view(const Analysis& analysis, const ViewOptions& /*options*/) {
  const std::vector<const Part*> parts = profile_parts(analysis);
  PprofWriter writer(parts.size(), analysis.symbolizer);
  for (const Part* part : parts) writer.add(*part);
  return writer.finish();
}

}  // namespace pskit::psprocess
