#include "libpsmeasure/record/data/heap_maps.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "common/error.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

std::optional<unsigned> heap_site_at_time(const HeapMap& map, uint64_t address, uint64_t time) {
  const HeapEntry* entry = heap_entry_at(&map, address);
  const unsigned site_now = heap_site_in(&map, entry, address);
  if (__atomic_load_n(&entry->changed_at, __ATOMIC_ACQUIRE) <= time) return site_now;

  const auto count = [&] { return __atomic_load_n(&map.change_count, __ATOMIC_ACQUIRE); };
  bool has_changed = false;
  for (uint64_t place = count(); place > 0;) {
    const HeapChange change = map.changes[--place % kHeapChanges];
    std::atomic_thread_fence(std::memory_order_acquire);
    if (count() - place >= kHeapChanges) return std::nullopt;
    const bool covers_it = address >= change.start && address < change.end;
    if (change.time > time) {
      has_changed = has_changed || covers_it;
    } else if (!has_changed || covers_it) {
      return has_changed ? static_cast<unsigned>(change.site) : site_now;
    }
  }
  return has_changed ? unsigned{kNoSite} : site_now;
}

HeapMaps::HeapMaps() : memory_(SharedMemory::create(Sharing::kShared, kLargestPage)) {
  static_assert(sizeof(HeapDirectory) <= kLargestPage);
  const auto size = static_cast<off_t>(heap_map_offset(kHeapMaps));
  if (!memory_ || ::ftruncate(memory_->descriptor(), size) != 0) {
    fail("cannot make the sparse file in which --data follows the heap: {}{}", errno_text(),
         limit_advice());
  }
}

pid_t HeapMaps::pid_of(size_t number) const {
  return __atomic_load_n(&directory().owners[number].pid, __ATOMIC_ACQUIRE);
}

std::optional<size_t> HeapMaps::number_for(pid_t pid, uint64_t time) const {
  std::optional<size_t> newest;
  const auto& owners = directory().owners;
  for (size_t number = 0; number < kHeapMaps; ++number) {
    if (pid_of(number) != pid || known_[number].is_replaced || owners[number].start > time)
      continue;
    if (!newest || owners[number].start > owners[*newest].start) newest = number;
  }
  return newest;
}

const HeapMap* HeapMaps::map(size_t number) {
  if (number >= kHeapMaps || pid_of(number) == 0) return nullptr;
  auto& known = known_[number].map;
  if (known) return known.get();
  void* start = ::mmap(nullptr, sizeof(HeapMap), PROT_READ, MAP_SHARED | MAP_NORESERVE,
                       memory_->descriptor(), static_cast<off_t>(heap_map_offset(number)));
  if (start == MAP_FAILED) {
    __atomic_fetch_or(&directory().gaps, kGapOfMaps, __ATOMIC_RELAXED);
    return nullptr;
  }
  ::madvise(start, sizeof(HeapMap), MADV_DONTDUMP);
  known.reset(static_cast<const HeapMap*>(start));
  return known.get();
}

void HeapMaps::Unmapper::operator()(const HeapMap* map) const {
  ::munmap(const_cast<HeapMap*>(map), sizeof *map);
}

// The timer's agent tells of an exec only once it is loaded, which is just before the heap agent
// is.
void HeapMaps::follow_exec(pid_t pid, uint64_t time) {
  for (size_t number = 0; number < kHeapMaps; ++number) {
    const uint64_t loaded_at = pid_of(number) == pid ? directory().owners[number].loaded_at : 0;
    if (loaded_at != 0 && loaded_at < time) known_[number].is_replaced = true;
  }
}

std::vector<size_t> HeapMaps::find_ended() {
  std::vector<size_t> ended;
  for (size_t number = 0; number < kHeapMaps; ++number) {
    const pid_t pid = pid_of(number);
    if (pid == 0) continue;
    if (known_[number].has_ended) ended.push_back(number);
    known_[number].has_ended = !has_lived_since(pid, directory().owners[number].start);
  }
  return ended;
}

void HeapMaps::release(size_t number) {
  known_[number] = {};
  HeapOwner& owner = directory().owners[number];
  owner.pid = 0;
  if (::fallocate(memory_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  static_cast<off_t>(heap_map_offset(number)), sizeof(HeapMap)) == 0) {
    __atomic_store_n(&owner.is_taken, 0, __ATOMIC_RELEASE);
  }
}

std::vector<std::string> HeapMaps::gaps() const {
  constexpr std::array<std::pair<HeapGap, const char*>, 5> kSentences = {{
      {kGapOfMaps,
       "The heap of some processes is [unknown]: over 256 ran at once, or `ulimit -v` left no room "
       "for the 420 MB of addresses that following one takes."},
      {kGapOfRoom,
       "Some heap blocks are [unknown]: over 65,000 stacks allocated, or over 2 GB of pages held "
       "blocks of several sites."},
      {kGapOfOwnMalloc,
       "The heap of some processes is [unknown]: their executable, or a sanitizer, has a malloc of "
       "its own. Link the allocator as a shared library, or leave the sanitizer out."},
      {kGapOfOwnNew,
       "Blocks from new are [unknown], or are taken for their neighbours: their allocator has an "
       "operator new of its own. Give psrun the program itself, with the allocator in LD_PRELOAD."},
      {kGapOfSizes, "Heap objects have no sizes: their allocator has no malloc_usable_size."},
  }};
  std::vector<std::string> sentences;
  for (const auto& [gap, sentence] : kSentences) {
    if ((__atomic_load_n(&directory().gaps, __ATOMIC_RELAXED) & gap) != 0)
      sentences.emplace_back(sentence);
  }
  return sentences;
}

}  // namespace pskit
