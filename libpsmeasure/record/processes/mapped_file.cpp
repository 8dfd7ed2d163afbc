#include "libpsmeasure/record/processes/mapped_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

#include "libpsmeasure/record/processes/fileless_symbols.hpp"
#include "libpsmeasure/system/file_times.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

constexpr size_t kLargestSmallFile = size_t{512} << 10U;
constexpr size_t kMostBytesOfSmallFiles = size_t{16} << 20U;
// For files that there is no other way to keep.
constexpr size_t kMostCopiedBytes = size_t{256} << 20U;
// Of `ulimit -n`.
constexpr size_t kDescriptorsDivisor = 4;
// The build ID comes early.
constexpr size_t kFirstBytesOfImage = 16384;
constexpr int64_t kFuseMagic = 0x65735546;

std::string without_deleted_mark(std::string path) {
  constexpr std::string_view kDeleted = " (deleted)";
  if (path.ends_with(kDeleted) && !exists(path)) path.resize(path.size() - kDeleted.size());
  return path;
}

UniqueFd duplicate(const UniqueFd& fd) { return UniqueFd(::fcntl(fd.get(), F_DUPFD_CLOEXEC, 0)); }

bool is_on_any_of(int file, std::initializer_list<int64_t> file_systems) {
  struct statfs mount {};
  return ::fstatfs(file, &mount) == 0 && std::ranges::count(file_systems, mount.f_type) > 0;
}

bool is_file_with_id(int file, const struct stat& status, const FileId& id) {
  if (FileId{status.st_dev, status.st_ino} == id) return true;
  // These show stat() a device of their own making, and may add to an inode's upper bits.
  return static_cast<uint32_t>(status.st_ino) == static_cast<uint32_t>(id.inode) &&
         is_on_any_of(file, {OVERLAYFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, kFuseMagic});
}

// Packages are seldom replaced during a run.
bool is_packaged(const std::string& path) {
  return path.starts_with("/usr/") || path.starts_with("/lib");
}

std::optional<FileStamp> stamp_of_open(const UniqueFd& file) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) return std::nullopt;
  return FileStamp{static_cast<uint64_t>(status.st_size), status.st_mtime};
}

// map_files always has it, but is open only to root. A memfd is usually still open.
std::vector<std::string> ways_through(pid_t pid, const Mapping& mapping, const std::string& path) {
  const std::string process = proc_directory(pid);
  std::vector<std::string> ways = {
      process + "/root" + path,
      fmt::format("{}/map_files/{:x}-{:x}", process, mapping.start, mapping.start + mapping.length),
      process + "/exe"};
  if (exists(ways.front())) return ways;
  const std::string descriptors = process + "/fd/";
  for (const std::string& number : list_directory(descriptors)) {
    if (without_deleted_mark(link_target(descriptors + number)) == path)
      ways.push_back(descriptors + number);
  }
  return ways;
}

}  // namespace

Module module_of_lost_file(const Mapping& mapping) {
  Module module{without_deleted_mark(mapping.path)};
  module.build_id = mapping.build_id;
  if (module.build_id.empty()) module.stamp = FileStamp{};
  return module;
}

std::shared_ptr<MappedFile> MappedFile::find(const Mapping& mapping,
                                             const std::optional<Sighting>& sighting) {
  auto found = std::make_shared<MappedFile>();
  found->module_ = module_of_lost_file(mapping);
  // The library leaves the program's descriptors alone.
  found->may_hold_descriptor_ = sighting && sighting->pid != ::getpid();
  std::string& path = found->module_.path;
  const uint64_t time = sighting ? sighting->time : 0;
  const bool can_be_checked = !mapping.build_id.empty() || mapping.file;
  if ((can_be_checked || path == mapping.path) &&
      found->identify_file(open_regular_file(path), mapping, time)) {
    return found;
  }
  const auto task = sighting && can_be_checked ? sighting->readable_task() : std::nullopt;
  if (!task) return nullptr;
  for (const std::string& way : ways_through(*task, mapping, path)) {
    if (!found->identify_file(open_regular_file(way), mapping, time)) continue;
    // A file in a chroot, or one that was renamed, has another path out here.
    const std::string outer = link_target(fmt::format("/proc/self/fd/{}", found->file_.get()));
    if (is_same_file(outer, way)) path = outer;
    return found;
  }
  const auto loaded = LoadedImage::find(*task, mapping);
  return loaded && found->identify_image(*loaded, mapping) ? found : nullptr;
}

bool MappedFile::identify_file(UniqueFd file, const Mapping& mapping, uint64_t time) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) return false;
  const auto binary = ElfFile::open(duplicate(file));
  const std::string build_id = binary ? binary->build_id() : "";
  if (!mapping.build_id.empty()) {
    if (build_id != mapping.build_id) return false;
  } else if (mapping.file) {
    // An inode is soon used again, and a file can be overwritten in place.
    const auto written = monotonic_time_of(status.st_mtim);
    const bool is_newer = binary && time != 0 && written > time && written <= monotonic_time();
    if (is_newer || !is_file_with_id(file.get(), status, *mapping.file)) return false;
  }
  module_.build_id = build_id;
  module_.stamp = stamp_of_open(file);
  is_binary_ = binary.has_value();
  file_ = std::move(file);
  return true;
}

bool MappedFile::identify_image(const LoadedImage& loaded, const Mapping& mapping) {
  const auto start = ElfFile::from_image(loaded.read(kFirstBytesOfImage));
  if (!start || (!mapping.build_id.empty() && start->build_id() != mapping.build_id)) return false;
  module_.build_id = start->build_id();
  module_.stamp.reset();
  if (module_.build_id.empty()) {
    // No file has this size. The time only tells such images apart.
    const auto hash = static_cast<uint32_t>(std::hash<std::string_view>()(start->image()));
    module_.stamp = FileStamp{0, hash};
  }
  is_binary_ = true;
  loaded_ = loaded;
  return true;
}

void MappedFile::keep(KeptFiles& kept) {
  const size_t room = kMostCopiedBytes - kept.bytes;
  if (loaded_) {
    copy_ = loaded_->read(room);
    kept.bytes += copy_.size();
    functions_ = one_name_each(loaded_->exported_functions(copy_));
    return;
  }
  UniqueFd file = std::move(file_);
  const bool is_reachable = is_at_its_path();
  if (!is_binary_ || (is_reachable && (is_packaged(module_.path) || !may_hold_descriptor_))) return;

  const size_t size = module_.stamp.value().size;
  const bool is_small = size <= kLargestSmallFile && kept.bytes + size <= kMostBytesOfSmallFiles;
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  // There, an open file that is deleted lingers under another name, and its folder cannot go.
  const bool would_linger = is_reachable && is_on_any_of(file.get(), {NFS_SUPER_MAGIC, kFuseMagic});
  // A new descriptor is the lowest free one, so it tells how many the events have left.
  const bool is_spare = kept.descriptors < descriptors.rlim_cur / kDescriptorsDivisor &&
                        static_cast<rlim_t>(file.get()) < descriptors.rlim_cur / 16 * 15;
  if (!is_small && may_hold_descriptor_ && !would_linger && is_spare) {
    ++kept.descriptors;
    file_ = std::move(file);
  } else if (is_small || (!is_reachable && size <= room)) {
    copy_.resize(size);
    if (::pread(file.get(), copy_.data(), size, 0) != static_cast<ssize_t>(size)) copy_ = {};
    kept.bytes += copy_.size();
  }
}

std::optional<ElfFile> MappedFile::open() const {
  if (!copy_.empty()) return ElfFile::from_image(copy_);
  auto held = file_ ? open_if_unchanged(duplicate(file_)) : std::nullopt;
  return held ? std::move(held) : open_at_path();
}

std::optional<ElfFile> MappedFile::open_if_unchanged(UniqueFd file) const {
  if (module_.build_id.empty() && stamp_of_open(file) != module_.stamp) return std::nullopt;
  auto binary = ElfFile::open(std::move(file));
  return binary && binary->build_id() == module_.build_id ? std::move(binary) : std::nullopt;
}

std::optional<ElfFile> MappedFile::open_at_path() const {
  return open_if_unchanged(open_regular_file(module_.path));
}

const std::vector<Symbol>& MappedFile::functions() const {
  if (!functions_) {
    const auto file = open();
    functions_ = one_name_each(file ? file->functions() : std::vector<Symbol>());
  }
  return *functions_;
}

}  // namespace pskit
