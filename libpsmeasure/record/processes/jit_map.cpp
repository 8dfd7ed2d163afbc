#include "libpsmeasure/record/processes/jit_map.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <set>

#include "common/text.hpp"
#include "libpsmeasure/system/file_times.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

constexpr unsigned kLayerShift = 48;
constexpr uint64_t kPlainAddressBits = (uint64_t{1} << kLayerShift) - 1;
constexpr uint64_t kAmbiguousLayer = kAddressMask >> kLayerShift;
// The map had no line for the address yet. Java writes all of them as it exits.
constexpr uint64_t kAwaitedLayer = kAmbiguousLayer - 1;
constexpr unsigned kPageShift = 12;
constexpr uint64_t kLargestJitSymbol = uint64_t{1} << 28U;
constexpr size_t kMostAncestors = 16;
constexpr size_t kMostDirectories = 64;

uint64_t in_layer(uint64_t address, uint64_t layer) { return address | layer << kLayerShift; }

std::optional<uint64_t> parse_address(std::string_view text) {
  return parse_integer<uint64_t>(text.substr(text.starts_with("0x") ? 2 : 0), 16);
}

// "START SIZE NAME"
std::optional<Symbol> parse_jit_line(const std::string& line) {
  const size_t first = line.find(' ');
  const size_t second = first == std::string::npos ? first : line.find(' ', first + 1);
  if (second == std::string::npos) return std::nullopt;
  const auto start = parse_address(line.substr(0, first));
  const auto size = parse_address(line.substr(first + 1, second - first - 1));
  if (!start || !size || *start > kPlainAddressBits || *size - 1 >= kLargestJitSymbol)
    return std::nullopt;
  return Symbol{*start, *size, std::string(trim(line.substr(second)))};
}

std::string bytes_between(const UniqueFd& file, uint64_t start, uint64_t end) {
  std::string bytes(end - std::min(start, end), '\0');
  const ssize_t got = ::pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(start));
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

// A file's time is that of the kernel's last tick, which may come late.
uint64_t lag_of_file_times() {
  timespec tick{};
  ::clock_getres(CLOCK_REALTIME_COARSE, &tick);
  return 2 * static_cast<uint64_t>(tick.tv_nsec);
}

}  // namespace

JitMap::JitMap(Sighting start, std::shared_ptr<JitMap> parent)
    : start_(start),
      mutex_(parent ? parent->mutex_ : std::make_shared<std::mutex>()),
      not_before_(std::time(nullptr) - 1 -
                  static_cast<int64_t>((monotonic_time() - start.time) / 1000000000)) {
  if (!parent || parent->ancestors_ == kMostAncestors) return;
  ancestors_ = parent->ancestors_ + 1;
  parent_ = std::move(parent);
}

void JitMap::find_file(KeptFiles& kept) {
  if (has_found_file_) return;
  if (parent_) parent_->find_file(kept);
  const std::scoped_lock lock(*mutex_);
  has_found_file_ = true;
  path_ = fmt::format("/tmp/perf-{}.map", start_.pid);
  if (!start_.readable_task()) return;
  not_before_ = start_time_of(start_.pid).value_or(not_before_);
  path_ = fmt::format("/tmp/perf-{}.map", innermost_pid_of(start_.pid).value_or(start_.pid));
  const std::string root = proc_directory(start_.pid) + "/root";
  if (!exists(root) || is_same_file(root + "/tmp", "/tmp")) return;
  // Held open, a container's /tmp outlasts the container.
  if (kept.directories < kMostDirectories)
    directory_.reset(::open((root + "/tmp").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  kept.directories += directory_ ? 1U : 0U;
  path_ = directory_ ? fmt::format("/proc/self/fd/{}/{}", directory_.get(), base_name(path_))
                     : root + path_;
}

uint64_t JitMap::date(uint64_t address, uint64_t time) {
  if (address > kPlainAddressBits) return in_layer(address & kPlainAddressBits, kAmbiguousLayer);
  const std::scoped_lock lock(*mutex_);
  read_up_to(time);
  const Line* found = nullptr;
  bool is_ambiguous = false;
  for (const Line* line : lines_over(address, 1)) {
    if (line->earliest > time) continue;
    const bool is_rival = found != nullptr && found->symbol.name != line->symbol.name;
    is_ambiguous = line->latest > time && (is_ambiguous || is_rival);
    found = line;
  }
  if (found == nullptr) return in_layer(address, kAwaitedLayer);
  return in_layer(address, is_ambiguous ? kAmbiguousLayer : found->layer);
}

std::vector<Symbol> JitMap::name(std::vector<uint64_t>& dated, Caveats& caveats) {
  const std::scoped_lock lock(*mutex_);
  read_up_to(monotonic_time());
  std::map<uint64_t, Symbol> used;
  std::set<std::string> rivals;
  for (uint64_t& place : dated) {
    const uint64_t address = place & kPlainAddressBits;
    uint64_t layer = place >> kLayerShift;
    const std::vector<const Line*> lines = lines_over(address, 1);
    if (layer == kAwaitedLayer) {
      const auto came_with_first = [&](const Line* line) {
        return line->latest == lines[0]->latest && line->symbol.name != lines[0]->symbol.name;
      };
      layer = lines.empty() ? 0 : lines[0]->layer;
      if (std::ranges::any_of(lines, came_with_first)) layer = kAmbiguousLayer;
    }
    place = in_layer(address, layer);
    for (const Line* line : lines) {
      const uint64_t start = in_layer(line->symbol.start, layer);
      if (layer == kAmbiguousLayer) {
        rivals.insert(line->symbol.name);
      } else if (line->layer == layer) {
        used[start] = {start, line->symbol.size, line->symbol.name};
      }
    }
  }
  if (!rivals.empty()) {
    caveats.add(note(fmt::format(
        "A JIT compiler reused addresses, and its map does not say when. Samples from about those "
        "moments have no name; they are in one of {}.",
        abridged_list({rivals.begin(), rivals.end()}))));
  }
  std::vector<Symbol> symbols;
  symbols.reserve(used.size());
  for (auto& [start, symbol] : used) symbols.push_back(std::move(symbol));
  return symbols;
}

void JitMap::read_up_to(uint64_t time) {
  if (parent_) parent_->read_up_to(start_.time);
  if (time >= read_at_) read_new_lines();
}

void JitMap::read_new_lines() {
  const uint64_t earliest = std::exchange(read_at_, monotonic_time());
  const UniqueFd file = open_regular_file(path_);
  struct stat status {};
  if (::fstat(file.get(), &status) != 0 || status.st_mtime < not_before_) return;
  // Some compilers write the whole map afresh.
  if (bytes_between(file, bytes_read_ - last_line_.size(), bytes_read_) != last_line_) {
    bytes_read_ = 0;
    last_line_.clear();
  }
  const std::string text = bytes_between(file, bytes_read_, static_cast<uint64_t>(status.st_size));
  std::vector<std::string> added = split(text, '\n');
  if (added.empty()) return;

  const uint64_t now = monotonic_time();
  const uint64_t written = monotonic_time_of(status.st_mtim);
  const uint64_t lag = lag_of_file_times();
  const uint64_t latest = written + lag >= earliest ? std::min(written + lag, now) : now;
  bytes_read_ += text.size();
  // A line with no end will be read again, unless nothing more can come.
  if (added.back().empty() || start_.readable_task()) {
    bytes_read_ -= added.back().size();
    added.pop_back();
    if (!added.empty()) last_line_ = added.back() + '\n';
  } else {
    last_line_ = added.back();
  }
  for (const std::string& line : added) {
    if (auto symbol = parse_jit_line(line)) add({std::move(*symbol), 0, earliest, latest});
  }
}

void JitMap::add(Line line) {
  const Symbol& symbol = line.symbol;
  const std::vector<const Line*> below = lines_over(symbol.start, symbol.size);
  for (const Line* earlier : below) line.layer = std::max(line.layer, earlier->layer + 1);
  const auto is_repeated = [&](const Line* earlier) {
    return earlier->symbol == symbol && earlier->layer + 1 == line.layer;
  };
  if (std::ranges::any_of(below, is_repeated)) return;
  if (line.layer >= kAwaitedLayer) line.layer = kAmbiguousLayer;
  const uint64_t last_page = (symbol.start + symbol.size - 1) >> kPageShift;
  for (uint64_t page = symbol.start >> kPageShift; page <= last_page; ++page)
    lines_by_page_[page].push_back(lines_.size());
  lines_.push_back(std::move(line));
}

std::vector<const JitMap::Line*> JitMap::lines_over(uint64_t start, uint64_t size) const {
  std::vector<const Line*> found;
  if (parent_) found = parent_->lines_over(start, size);
  std::erase_if(found, [&](const Line* line) { return line->earliest > start_.time; });
  for (uint64_t page = start >> kPageShift; page <= (start + size - 1) >> kPageShift; ++page) {
    const auto on_page = lines_by_page_.find(page);
    if (on_page == lines_by_page_.end()) continue;
    for (const size_t index : on_page->second) {
      const Symbol& symbol = lines_[index].symbol;
      if (symbol.start < start + size && start < symbol.start + symbol.size)
        found.push_back(&lines_[index]);
    }
  }
  return found;
}

}  // namespace pskit
