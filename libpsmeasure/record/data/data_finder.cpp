#include "libpsmeasure/record/data/data_finder.hpp"

#include <algorithm>
#include <cstring>

#include "common/clock.hpp"

namespace pskit {
namespace {

constexpr size_t kMostObjects = 100000;
constexpr size_t kLargestSitesOfProgram = 500;
constexpr size_t kMostListedProcesses = 256;
constexpr uint64_t kTidyingNs = 50000000;
constexpr uint64_t kListingLifeNs = 50000000;
// Around the stack pointer of a thread whose stack has no known bounds.
constexpr uint64_t kRedZoneBytes = 128;
constexpr uint64_t kUsualStackBytes = 8 << 20;

}  // namespace

DataFinder::DataFinder(const Plan& plan, const ModuleTable& modules, ProcessTracker& processes)
    : modules_(modules), processes_(processes) {
  for (const PlannedEvent& event : plan.events) sources_.push_back(event.data);
  // So that a missing library is told of before the program starts.
  if (std::ranges::count(sources_, DataSource::kRegisters) > 0) decode_x86("", 0);
  if (plan.follows_heap) heap_.emplace();
}

const TrackedObject* DataFinder::intern(TrackedObject object) {
  if (objects_.size() >= kMostObjects && has_own_name(object.kind) && !objects_.contains(object))
    object = {DataKind::kUnknown};
  return &*objects_.insert(std::move(object)).first;
}

BinaryLayout& DataFinder::layout_of(uint32_t module) {
  const auto open = [&modules = modules_, module] { return modules.open(module); };
  return layouts_.try_emplace(module, open).first->second;
}

void DataFinder::follow_exec(const Record& record) {
  listed_.erase(record.pid);
  if (heap_) heap_->follow_exec(record.pid, record.time);
}

TouchedData DataFinder::touched_by(const Record& record, const SampleRecord& sample,
                                   const TrackedThread& thread) {
  const DataSource source = sample.event < sources_.size() ? sources_[sample.event] : DataSource{};
  const bool has_registers = sample.snapshot && sample.snapshot->registers;
  if (source == DataSource::kKernel && sample.data_address != 0) {
    const uint64_t stack_pointer = has_registers ? sample.snapshot->stack_start() : 0;
    return {object_at({record.pid, record.time, stack_pointer}, sample.data_address)};
  }
  // A thread that waits is sampled from outside, with only its stack pointer.
  if (source != DataSource::kRegisters || sample.in_kernel || !has_registers ||
      !sample.snapshot->registers->values.front()) {
    return {object_of_kind(DataKind::kUnknown)};
  }
  return infer(record, sample, thread);
}

TouchedData DataFinder::infer(const Record& record, const SampleRecord& sample,
                              const TrackedThread& thread) {
  const TouchedData unknown{object_of_kind(DataKind::kUnknown)};
  const auto code = processes_.address_space(record.pid).locate(sample.address);
  if (!code || !modules_.is_binary(code->module)) return unknown;
  BinaryLayout& layout = layout_of(code->module);
  const auto linked = layout.address_of_code(code->offset);
  if (!linked) return unknown;
  const Access& access = layout.access_of_sample(*linked, sample.snapshot->is_at_fault);
  if (access.kind == Access::Kind::kNone) return {object_of_kind(DataKind::kNoAccess)};
  if (!access.has_address()) return unknown;

  const Registers& registers = *sample.snapshot->registers;
  const uint64_t bias = sample.address - *linked;
  const uint64_t address = access.address.value(registers, bias);
  const Moment moment{record.pid, record.time, sample.snapshot->stack_start()};
  TouchedData touched{object_at(moment, address)};
  // An array that counts from 1 may have its base in the object before it.
  if (access.kind == Access::Kind::kNearBase) {
    const TrackedObject* next = object_at(moment, address + access.bytes);
    const bool is_displaced = !access.address.is_in_module && !access.address.terms.empty();
    const uint64_t base = address - (is_displaced ? access.address.constant : 0);
    return next == object_at(moment, base) ? TouchedData{next} : unknown;
  }
  if (access.kind == Access::Kind::kExact && access.writes &&
      shared_lines_.add_write(record.pid, record.tid, address, record.time)) {
    touched.write = {record.pid, thread.number, address, access.bytes};
  }
  return touched;
}

const TrackedObject* DataFinder::object_at(const Moment& moment, uint64_t address) {
  if (const TrackedObject* variable = in_binaries(moment.pid, address)) return variable;
  const auto number = heap_ ? heap_->number_for(moment.pid, moment.time) : std::nullopt;
  const HeapMap* map = number ? heap_->map(*number) : nullptr;
  if (map == nullptr) return in_listed_mappings(moment, address);

  // A site is placed among the mappings of its own time.
  for (size_t next = 0; (next = kFirstSite + sites_[*number].size()) <
                            std::min<size_t>(map->site_count, kMixedSites) &&
                        map->sites[next].time <= moment.time;) {
    add_next_site(moment.pid, *number);
  }
  const unsigned site = heap_site_at_time(*map, address, moment.time).value_or(kUntoldSite);
  // The timer's agent tells only of the libraries whose code it has seen running.
  if (site == kNoSite && processes_.look_for_new_code(moment.pid, moment.time))
    return outside_heap(moment.pid, address);
  return at_site(moment.pid, *number, site);
}

const TrackedObject* DataFinder::outside_heap(pid_t pid, uint64_t address) {
  const TrackedObject* variable = in_binaries(pid, address);
  return variable != nullptr ? variable : object_of_kind(DataKind::kUnknown);
}

// A binary's data lies on both sides of its code.
const TrackedObject* DataFinder::in_binaries(pid_t pid, uint64_t address) {
  for (const auto& [start, code] : processes_.address_space(pid).mappings_around(address)) {
    if (!modules_.is_binary(code.module)) continue;
    BinaryLayout& layout = layout_of(code.module);
    const auto linked_start = layout.address_of_code(code.offset);
    const uint64_t linked = address - start + linked_start.value_or(0);
    if (!linked_start || !layout.holds(linked)) continue;
    const Symbol* variable = layout.variable_at(linked);
    if (variable == nullptr) return intern({DataKind::kMappedFile, modules_[code.module].path});
    return intern({.kind = DataKind::kGlobal, .name = variable->name, .bytes = variable->size});
  }
  return nullptr;
}

const TrackedObject* DataFinder::in_listed_mappings(const Moment& moment, uint64_t address) {
  if (listed_.size() >= kMostListedProcesses && !listed_.contains(moment.pid)) listed_.clear();
  ListedMappings& listed = listed_[moment.pid];
  if (moment.time > listed.time + kListingLifeNs) {
    listed.time = moment.time;
    if (has_lived_since(moment.pid, moment.time)) listed.mappings = mappings_of(moment.pid);
  }
  const uint64_t above_stack_pointer = address + kRedZoneBytes - moment.stack_pointer;
  for (const Mapping& mapping : listed.mappings) {
    if (address - mapping.start >= mapping.length) continue;
    if (!is_anonymous(mapping.path) && mapping.file)
      return intern({.kind = DataKind::kMappedFile, .name = mapping.path, .bytes = mapping.length});
    const bool is_own_stack = moment.stack_pointer - mapping.start < mapping.length &&
                              above_stack_pointer < kUsualStackBytes;
    if (is_own_stack || mapping.path == "[stack]") return object_of_kind(DataKind::kStack);
  }
  return object_of_kind(DataKind::kUnknown);
}

const TrackedObject* DataFinder::at_site(pid_t pid, size_t map_number, unsigned site) {
  if (site == kStackSite) return object_of_kind(DataKind::kStack);
  const HeapMap* map = heap_ ? heap_->map(map_number) : nullptr;
  if (map == nullptr || site < kFirstSite || site >= std::min<size_t>(map->site_count, kMixedSites))
    return object_of_kind(DataKind::kUnknown);
  while (kFirstSite + sites_[map_number].size() <= site) add_next_site(pid, map_number);
  return sites_[map_number][site - kFirstSite];
}

void DataFinder::add_next_site(pid_t pid, size_t map_number) {
  std::vector<const TrackedObject*>& sites = sites_[map_number];
  const HeapSite site = heap_->map(map_number)->sites[kFirstSite + sites.size()];
  if (site.depth == 0) {
    const std::string path(site.of.path, ::strnlen(site.of.path, sizeof site.of.path));
    return sites.push_back(intern({DataKind::kMappedFile, path}));
  }
  TrackedObject object{DataKind::kHeap, "", processes_.executable_of(pid)};
  for (size_t i = 0; i < std::min<size_t>(site.depth, kSiteFrames); ++i) {
    const auto locate = [&] {
      return processes_.address_space(pid).locate(site.of.returns[i] - 1);
    };
    if (!locate()) processes_.look_for_new_code(pid, site.time);
    if (!locate() || !modules_[locate()->module].is_file()) break;
    object.site.push_back(*locate());
  }
  sites.push_back(object.site.empty() ? object_of_kind(DataKind::kUnknown)
                                      : intern(std::move(object)));
}

void DataFinder::read_sizes(size_t map_number) {
  const HeapMap* map = heap_->map(map_number);
  const std::vector<const TrackedObject*>& objects = sites_[map_number];
  for (size_t i = 0; map != nullptr && i < objects.size(); ++i) {
    const HeapSite& site = map->sites[kFirstSite + i];
    const TrackedObject& object = *objects[i];
    if (!has_own_name(object.kind)) continue;
    object.bytes = std::max(object.bytes, static_cast<uint64_t>(std::max(site.peak_bytes, 0L)));
    object.largest_block = std::max(object.largest_block, site.largest_block);
  }
}

void DataFinder::tidy() {
  if (!heap_ || monotonic_time() < next_tidying_) return;
  next_tidying_ = monotonic_time() + kTidyingNs;
  for (const size_t number : heap_->find_ended()) {
    if (sites_.contains(number)) read_sizes(number);
    sites_.erase(number);
    heap_->release(number);
  }
}

std::vector<const TrackedObject*> DataFinder::largest_sites() {
  for (const auto& [number, objects] : sites_) read_sizes(number);
  std::vector<const TrackedObject*> sites;
  for (const TrackedObject& object : objects_) {
    if (object.kind == DataKind::kHeap) sites.push_back(&object);
  }
  std::ranges::stable_sort(sites, std::greater(), &TrackedObject::bytes);
  std::map<std::string_view, size_t> taken;
  std::erase_if(sites, [&](const TrackedObject* site) {
    return ++taken[site->program] > kLargestSitesOfProgram;
  });
  return sites;
}

}  // namespace pskit
