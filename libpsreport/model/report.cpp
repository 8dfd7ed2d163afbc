#include "libpsreport/model/report.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace pskit {

const Cache* Machine::data_cache(unsigned level) const {
  for (const Cache& cache : caches) {
    if (cache.level == level && (cache.type == "data" || cache.type == "unified")) return &cache;
  }
  return nullptr;
}

Count& Count::operator+=(const Count& other) {
  value = checked_sum(value, other.value);
  measured_fraction = std::min(measured_fraction, other.measured_fraction);
  return *this;
}

Module::Identity Module::identity() const {
  const FileStamp version = build_id.empty() ? stamp.value_or(FileStamp{}) : FileStamp{};
  return {path, build_id, version.size, version.modified, offset, has_file_offsets};
}

uint64_t Profile::total_samples() const {
  uint64_t sum = 0;
  for (const Module& module : modules) {
    for (const Sample& sample : module.samples) sum = checked_sum(sum, sample.count);
  }
  if (source) {
    for (const SourceLine& line : source->lines) sum = checked_sum(sum, line.samples);
  }
  return sum;
}

std::string region_path(const std::vector<std::string>& path) {
  std::string text;
  for (const std::string& name : path) {
    if (&name != path.data()) text += '/';
    for (const char c : name) text.append(c == '/' || c == '\\' ? 1 : 0, '\\').push_back(c);
  }
  return text;
}

bool is_processed(const Report& report) {
  const auto* profile = std::get_if<Profile>(&report.data);
  return profile != nullptr && profile->source;
}

uint64_t checked_sum(uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) fail("counts add up to more than 2^64: damaged input");
  return sum;
}

}  // namespace pskit
