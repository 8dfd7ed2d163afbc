#include "psprocess/analysis/sharing.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

using WriteKey = std::tuple<int64_t, uint64_t, uint64_t, std::string, Place>;

void describe_writers(SharedLine& line) {
  std::map<int64_t, std::bitset<kSharedLineBytes>> written;  // by thread
  std::vector<std::string> objects;
  for (const LineWrite& write : line.writes) {
    for (uint64_t at = write.offset; at < std::min(write.offset + write.bytes, kSharedLineBytes);
         ++at)
      written[write.thread].set(at);
    add_once(objects, write.data);
    line.samples += write.samples;
  }
  std::bitset<kSharedLineBytes> by_others;
  for (const auto& [thread, bytes] : written) {
    line.is_true = line.is_true || (by_others & bytes).any();
    by_others |= bytes;
  }
  line.threads = written.size();
  line.data = join(objects, ", ");
}

void add_shared_lines(const Part& part, std::vector<SharedLine>& all) {
  const Profile& profile = *part.profile();
  std::map<std::pair<int64_t, uint64_t>, std::map<WriteKey, uint64_t>> by_line;
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    const Labels& labels = profile.labels[profile.samples[id].labels];
    if (labels.write == 0) continue;
    const auto& [pid, thread, address, bytes] = profile.writes[labels.write];
    const uint64_t offset = address % kSharedLineBytes;
    const Place place = place_of(profile, profile.stacks[profile.samples[id].stack].location);
    const std::string data = data_label(profile, profile.objects[labels.data]);
    by_line[{pid, address - offset}][{thread, offset, bytes, data, place}] += profile.value(id, 0);
  }
  for (const auto& [key, writes] : by_line) {
    SharedLine line{key.first, key.second};
    for (const auto& [write, samples] : writes) {
      const auto& [thread, offset, bytes, data, place] = write;
      line.writes.push_back({thread, offset, bytes, data, place, samples});
    }
    describe_writers(line);
    line.percent = 100 * static_cast<double>(line.samples) / static_cast<double>(part.samples());
    if (line.threads > 1) all.push_back(std::move(line));
  }
}

}  // namespace

bool can_show_sharing(const Part& part) {
  return part.data && part.column().event.nanoseconds_per_unit() > 0;
}

std::vector<SharedLine> shared_lines(const std::vector<Part>& parts) {
  std::vector<SharedLine> all;
  for (const Part& part : parts) {
    if (can_show_sharing(part)) add_shared_lines(part, all);
  }
  std::ranges::stable_sort(all, std::greater(), &SharedLine::samples);
  return all;
}

}  // namespace pskit::psprocess
