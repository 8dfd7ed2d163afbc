// The model of a profile, which follows pprof's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "common/files.hpp"
#include "libpsreport/model/category.hpp"
#include "libpsreport/model/data_object.hpp"
#include "libpsreport/model/event.hpp"
#include "libpsreport/model/interner.hpp"
#include "libpsreport/model/thread_state.hpp"
#include "libpsreport/model/timeline.hpp"

namespace pskit {

// The name of a file or function that could not be found.
inline constexpr const char* kUnknownName = "??";
inline constexpr const char* kUnknownModule = "[unknown]";
// Frames that stand for missing callers: the outermost ones, which could not be unwound, and inner
// ones that were dropped to bound the profile's size.
inline constexpr const char* kTruncatedName = "[truncated]";
inline constexpr const char* kCoarsenedName = "[coarsened]";
// Stands for the code of a thread whose time is known, but which no sample or look found there.
inline constexpr const char* kUnseenName = "[unseen]";
// Other readers of reports hold a pc as a signed number.
inline constexpr uint64_t kAddressMask = ~uint64_t{0} >> 1U;
// The unwinder stops at the first; inlined functions can take a stack up to the second.
inline constexpr size_t kMaxStackDepth = 1024;
inline constexpr size_t kMaxStoredStackDepth = 16384;

// Indexes into a Profile's tables.
using TextId = uint32_t;  // 0 is the empty text
using LineId = uint32_t;  // 0 is none
using ModuleId = uint32_t;
using LocationId = uint32_t;
using StackId = uint32_t;   // 0 is the empty stack
using LabelsId = uint32_t;  // 0 has no label
using SampleId = uint32_t;
using ObjectId = uint32_t;  // 0 is for data that was not recorded
using WriteId = uint32_t;   // 0 is none
// Chosen by whoever records the profile, and unique in it, as pids are not. 0 is for the samples
// of a report that does not say whose they are.
using TaskKey = uint64_t;

// One sampled event.
struct Column {
  Event event;
  uint64_t period = 0;  // of the event, that each sample stands for
  Origin origin = Origin::kMeasured;
  std::optional<Count> total{};  // all occurrences of the event, sampled or not
  bool operator==(const Column&) const = default;
};

// A name that only the measured machine could give, such as a kernel function's.
struct Symbol {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string name;
  bool operator==(const Symbol&) const = default;
};

struct Module {
  std::string path;     // or a name in brackets, such as [vdso], for code that has no file
  uint64_t offset = 0;  // address - offset is the link-time address
  // The file was gone or replaced when the report was written, so each address is a position in it.
  bool has_file_offsets = false;
  std::string build_id{};
  std::optional<FileStamp> stamp{};
  std::vector<Symbol> symbols{};

  // Equal where equal addresses mean the same code.
  using Identity = std::tuple<std::string, std::string, uint64_t, int64_t, uint64_t, bool>;
  Identity identity() const;
  bool is_file() const { return !path.empty() && path[0] != '['; }
  bool operator==(const Module& other) const { return identity() == other.identity(); }
};

// A place in the source.
struct Line {
  TextId function = 0;
  TextId file = 0;
  uint64_t number = 0;      // 0 where unknown
  LineId inlined_into = 0;  // the line that calls the function, where that is inlined
  bool operator==(const Line&) const = default;
};

// A place in the code. psrun gives it its address, and psprocess adds its line. Only one from a
// processed report has no address.
struct Location {
  static constexpr uint64_t kNoAddress = UINT64_MAX;

  ModuleId module = 0;
  LineId line = 0;                // the innermost
  uint64_t address = kNoAddress;  // in a caller, within the call instruction

  bool has_address() const { return address != kNoAddress; }
  // So a location stays itself when it is named.
  bool operator==(const Location& other) const {
    return module == other.module && address == other.address &&
           (has_address() || line == other.line);
  }
};

// A node of the prefix tree of call stacks: its caller's stack, and one frame more.
struct Stack {
  StackId caller = 0;
  LocationId location = 0;
  uint32_t depth = 0;
  bool operator==(const Stack&) const = default;
};

struct Process {
  int64_t pid = 0;        // 0 for several, once they are coarsened into one
  std::string command{};  // its command line, or else its name
  bool operator==(const Process&) const = default;
};

struct Thread {
  TaskKey process = 0;
  // In order of creation within the process. Empty where the samples may be of several threads.
  std::optional<int64_t> number{};
  std::string name{};
  bool is_coarsened = false;  // it stands for those that had too few samples to keep apart
  bool operator==(const Thread&) const = default;
};

// All that is known of a sample beside its stack. Its rank and host are its report's.
struct Labels {
  TaskKey thread = 0;
  TextId region = 0;  // its path, as region_path() gives it; empty outside all
  ObjectId data = 0;
  WriteId write = 0;
  SliceNumber slice = 0;
  TextId during = 0;  // outside all regions: the one that another thread of its process was in
  TextId target = 0;  // the file, pipe or socket that it was blocked on
  ThreadState state = ThreadState::kNotRecorded;
  WaitCause cause = WaitCause::kNone;
  // psprocess finds these two from the stack, and no report stores them.
  Category category = Category::kNotSorted;
  TextId call = 0;  // the library function that the user's own code had called
  bool operator==(const Labels&) const = default;
};

struct Sample {
  StackId stack = 0;
  LabelsId labels = 0;
  bool operator==(const Sample&) const = default;
};

inline uint64_t hash_of(const Module& module) { return hash_of(module.path); }
inline uint64_t hash_of(const Line& line) {
  return hash_of(hash_of(line.function, line.file), hash_of(line.number, line.inlined_into));
}
inline uint64_t hash_of(const Location& place) {
  return hash_of(place.module, place.has_address() ? place.address : place.line);
}
inline uint64_t hash_of(const Stack& stack) { return hash_of(stack.caller, stack.location); }
inline uint64_t hash_of(const Labels& labels) {
  const uint64_t wait =
      hash_of(hash_of(labels.target, labels.call), static_cast<uint64_t>(labels.state));
  return hash_of(hash_of(hash_of(labels.thread, labels.region), hash_of(labels.data, labels.write)),
                 hash_of(hash_of(labels.slice, labels.during), wait));
}
inline uint64_t hash_of(const Sample& sample) { return hash_of(sample.labels, sample.stack); }

// Whether inlined functions have frames of their own. Early releases did not record it.
enum class Inlines { kUnknown, kNotCredited, kCredited };
inline constexpr const char* kMixedInlines =
    "Only some reports were named with --inline, so one function's samples may stand under two "
    "names. A processed report stays as it was named; give the raw ones.";

// How psprocess named a profile's locations.
struct Naming {
  std::string line_reader;
  std::vector<std::string> advice{};  // why some have no name, and how to get one
  Inlines inlines = Inlines::kUnknown;
};

// Samples of one or more events. A sample is a stack and labels, stored once, with a value for each
// column: how often the event was sampled there. Everything that samples share is interned, so a
// profile grows with what is distinct in a run, not with its length; coarsening.hpp bounds that.
//
// Raw and named profiles are this one type, and so are exact call counts, whose stacks are a caller
// and a callee. A profile belongs to one thread at a time, and copies cheaply. validate() states
// its invariants.
struct Profile {
  explicit Profile(std::vector<Column> own_columns = {});

  std::vector<Column> columns;  // their number is fixed
  Callgraph callgraph = Callgraph::kNone;
  bool records_data = false;
  bool records_states = false;
  std::optional<Timeline> timeline;
  std::optional<Naming> naming;

  Interner<std::string> texts;
  Interner<Line> lines;
  Interner<Module> modules;
  Interner<Location> locations;
  Interner<Stack> stacks;
  std::map<TaskKey, Process> processes;
  std::map<TaskKey, Thread> threads;
  Interner<DataObject> objects;
  Interner<SharedWrite> writes;
  Interner<Labels> labels;
  Interner<Sample> samples;
  std::vector<uint64_t> values;  // by sample, then by column

  // For samples at this many more addresses, with no callers.
  void reserve(uint32_t addresses);
  // A module that is there already gains the other's symbols.
  ModuleId add_module(const Module& module);
  // One that is there already keeps the larger of the two sizes.
  ObjectId add_object(const DataObject& object);
  LocationId location_at(ModuleId module, uint64_t address) {
    return locations.intern({module, 0, address});
  }
  // The frame called kTruncatedName, kCoarsenedName or kUnseenName.
  LocationId marker(const char* name);
  StackId push(StackId caller, LocationId location) {
    return stacks.intern({caller, location, stacks[caller].depth + 1});
  }
  void add(Sample sample, size_t column, uint64_t count);

  uint64_t value(SampleId sample, size_t column) const {
    return values[sample * columns.size() + column];
  }
  uint64_t total_samples(size_t column) const;
  // Of the samples whose stacks hold that marker.
  uint64_t samples_marked(const char* name, size_t column) const;
  bool is_marker(LocationId location, const char* name) const {
    return modules[locations[location].module].path == name;
  }
  // Outermost first; the last is the sampled code.
  std::vector<LocationId> frames_of(StackId stack) const;
};

// For exact call counts.
Profile empty_call_counts();

}  // namespace pskit
