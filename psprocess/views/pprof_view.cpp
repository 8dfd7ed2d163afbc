#include <zlib.h>

#include <map>
#include <protozero/pbf_writer.hpp>

#include "common/escape.hpp"
#include "libpsreport/model/caveats.hpp"
#include "psprocess/views/stack_exports.hpp"

namespace pskit::psprocess {
namespace {

using protozero::pbf_writer;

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
enum MappingField { kModuleName = 5, kHasFunctions = 7, kHasFiles, kHasLines };
enum LocationField { kMappingId = 2, kLine = 4 };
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
  explicit PprofWriter(size_t profiles) : columns_(2 * profiles) { string_id(""); }

  // A profile has two columns: its samples, and the events that they stand for.
  void add(const Part& part) {
    const Profile& profile = *part.profile();
    const std::string& unit = profile.event.unit;
    const std::string event =
        (part.report().method.is_simulated() ? "simulated_" : "") + profile.event.name;
    const std::string samples = columns_ > 2 ? event + "_samples" : "samples";
    add_type(samples, "count");
    add_type(event, unit == "ns" ? "nanoseconds" : unit == "us" ? "microseconds" : "count");
    if (column_ == 0) add_number(kDefaultSampleType, string_id(samples));
    for (const std::string& note : caveats_of(part.report())) add_number(kComment, string_id(note));

    const StackTable<SourceLine> table = whole_stacks(profile);
    for (const Stack& stack : table.stacks) {
      std::vector<uint64_t> locations;
      for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend(); ++frame)
        locations.push_back(location_id(table.frames[*frame]));
      std::vector<uint64_t> values(columns_);
      values[column_] = stack.samples;
      values[column_ + 1] = stack.samples * profile.threshold;
      add_message(kSample, [&](pbf_writer& sample) {
        sample.add_packed_uint64(kLocationIds, locations.begin(), locations.end());
        sample.add_packed_uint64(kValues, values.begin(), values.end());
        if (stack.region.empty()) return;
        pbf_writer label(sample, kLabel);
        label.add_uint64(kKey, string_id("region"));
        label.add_uint64(kText, string_id(stack.region));
      });
    }
    column_ += 2;
  }

  std::string finish() { return gzipped(std::move(bytes_)); }

 private:
  template <typename Fill>
  void add_message(ProfileField field, const Fill& fill) {
    std::string message;
    pbf_writer writer(message);
    fill(writer);
    pbf_writer(bytes_).add_message(field, message);
  }

  void add_number(ProfileField field, uint64_t number) {
    pbf_writer(bytes_).add_uint64(field, number);
  }

  void add_type(const std::string& type, const std::string& unit) {
    add_message(kSampleType, [&](pbf_writer& message) {
      message.add_uint64(kType, string_id(type));
      message.add_uint64(kUnit, string_id(unit));
    });
  }

  uint64_t string_id(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) pbf_writer(bytes_).add_string(kStrings, printable(text));
    return entry->second;
  }

  template <typename Key, typename Fill>
  uint64_t entry_id(ProfileField field, std::map<Key, uint64_t>& ids, const Key& key,
                    const Fill& fill) {
    if (const auto known = ids.find(key); known != ids.end()) return known->second;
    const uint64_t id = ids.emplace(key, ids.size() + 1).first->second;
    add_message(field, [&](pbf_writer& message) {
      message.add_uint64(kId, id);
      fill(message);
    });
    return id;
  }

  uint64_t location_id(const SourceLine& frame) {
    return entry_id(kLocation, locations_, frame, [&](pbf_writer& location) {
      location.add_uint64(kMappingId,
                          entry_id(kMapping, mappings_, frame.module, [&](pbf_writer& mapping) {
                            mapping.add_uint64(kModuleName, string_id(frame.module));
                            for (const MappingField flag : {kHasFunctions, kHasFiles, kHasLines})
                              mapping.add_bool(flag, true);
                          }));
      pbf_writer line(location, kLine);
      line.add_uint64(kFunctionId,
                      entry_id(kFunction, functions_, std::pair(frame.function, frame.file),
                               [&](pbf_writer& function) {
                                 function.add_uint64(kName, string_id(frame.function));
                                 function.add_uint64(kFileName, string_id(frame.file));
                               }));
      line.add_uint64(kLineNumber, frame.line);
    });
  }

  size_t columns_;
  size_t column_ = 0;
  std::string bytes_;
  std::map<std::string, uint64_t> strings_;
  std::map<std::string, uint64_t> mappings_;
  std::map<std::pair<std::string, std::string>, uint64_t> functions_;
  std::map<SourceLine, uint64_t> locations_;
};

}  // namespace

std::string pprof_view(const Analysis& analysis, const ViewOptions& /*options*/) {
  const std::vector<const Part*> parts = profile_parts(analysis);
  PprofWriter writer(parts.size());
  for (const Part* part : parts) writer.add(*part);
  return writer.finish();
}

}  // namespace pskit::psprocess
