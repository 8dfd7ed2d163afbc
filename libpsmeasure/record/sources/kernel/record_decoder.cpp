#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"

#include <linux/perf_event.h>

#include <array>
#include <cstring>

#include "common/text.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/system/newer_linux.hpp"

namespace pskit {
namespace {

// The layouts of <linux/perf_event.h>, which gives them only in comments.
struct SampleBody {
  uint64_t id;
  uint64_t ip;
  pid_t pid, tid;
  uint64_t time;
};
struct Trailer {
  pid_t pid, tid;
  uint64_t time;
  uint64_t id;
};
struct TaskBody {
  pid_t pid, parent_pid, tid, parent_tid;
};
struct NameBody {
  pid_t pid, tid;
};
struct MapBody {
  pid_t pid, tid;
  uint64_t start, length, file_offset;
  uint8_t build_id_size;
  std::array<uint8_t, 3> reserved;
  std::array<char, 20> build_id;
  uint32_t protection, flags;
};
struct InodeFields {
  uint32_t device_major, device_minor;
  uint64_t number;
};
struct ReadBody {
  pid_t pid, tid;
  uint64_t value, enabled, running;
};
struct LostBody {
  uint64_t id, records;
};

template <typename Fields>
std::optional<Fields> take(std::string_view& bytes) {
  if (bytes.size() < sizeof(Fields)) return std::nullopt;
  Fields fields{};
  std::memcpy(&fields, bytes.data(), sizeof fields);
  bytes.remove_prefix(sizeof fields);
  return fields;
}

std::string padded_text(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

// What record_callers() adds. Whatever is cut short is left out.
std::shared_ptr<const Snapshot> decode_snapshot(std::string_view body) {
  auto snapshot = std::make_shared<Snapshot>();
  const auto next = [&] { return take<uint64_t>(body).value_or(0); };
  std::vector<uint64_t>* chain = nullptr;
  for (uint64_t left = std::min<uint64_t>(next(), body.size() / 8); left > 0; --left) {
    const uint64_t entry = next();
    if (entry >= PERF_CONTEXT_MAX) {
      chain = entry == PERF_CONTEXT_KERNEL ? &snapshot->kernel_chain
              : entry == PERF_CONTEXT_USER ? &snapshot->frame_pointer_chain
                                           : nullptr;
    } else if (chain != nullptr) {
      chain->push_back(entry);
    }
  }
  if (next() != PERF_SAMPLE_REGS_ABI_64) return snapshot;
  Registers& registers = snapshot->registers.emplace();
  for (const size_t number : sampled_registers()) {
    (number == kRegisterCount ? registers.pc : registers.values[number].emplace()) = next();
  }
  const uint64_t reserved = next();
  const std::string_view stack = body.substr(0, reserved);
  body.remove_prefix(stack.size());
  snapshot->stack = stack.substr(0, next());
  return snapshot;
}

std::optional<Record> decode_sample(const perf_event_header& header, std::string_view body,
                                    const EventIndex& index, bool has_data_address) {
  const auto sample = take<SampleBody>(body);
  const auto event = sample ? index.find(sample->id) : index.end();
  if (event == index.end()) return std::nullopt;
  const bool in_kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  const uint64_t data_address = has_data_address ? take<uint64_t>(body).value_or(0) : 0;
  return Record{sample->time, sample->pid, sample->tid,
                SampleRecord{event->second, sample->ip, in_kernel, 1,
                             body.empty() ? nullptr : decode_snapshot(body), data_address}};
}

std::optional<Record> decode_mapping(const perf_event_header& header, std::string_view body,
                                     uint64_t time) {
  std::string_view in_place_of_build_id =
      body.substr(std::min(body.size(), offsetof(MapBody, build_id_size)));
  const auto map = take<MapBody>(body);
  if (!map) return std::nullopt;
  const bool has_build_id = (header.misc & kMappingHasBuildId) != 0;
  const std::string_view build_id(map->build_id.data(), map->build_id.size());
  Mapping mapping{map->start, map->length, map->file_offset, padded_text(body),
                  has_build_id ? to_hex(build_id.substr(0, map->build_id_size)) : ""};
  if (const auto inode = take<InodeFields>(in_place_of_build_id); inode && !has_build_id)
    mapping.file = file_id(inode->device_major, inode->device_minor, inode->number);
  return Record{time, map->pid, map->tid, std::move(mapping)};
}

ThreadState state_after(const perf_event_header& context_switch) {
  if ((context_switch.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) return ThreadState::kRunning;
  const bool was_preempted = (context_switch.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
  return was_preempted ? ThreadState::kRunnable : ThreadState::kBlocked;
}

}  // namespace

std::optional<Record> decode_record(std::string_view bytes, const EventIndex& index,
                                    bool has_data_address) {
  const auto header = take<perf_event_header>(bytes);
  if (!header) return std::nullopt;
  if (header->type == PERF_RECORD_SAMPLE)
    return decode_sample(*header, bytes, index, has_data_address);
  if (bytes.size() < sizeof(Trailer)) return std::nullopt;
  std::string_view end = bytes.substr(bytes.size() - sizeof(Trailer));
  const Trailer trailer = *take<Trailer>(end);
  bytes.remove_suffix(sizeof(Trailer));
  const auto event = index.find(trailer.id);

  switch (header->type) {
    case PERF_RECORD_MMAP2:
      return decode_mapping(*header, bytes, trailer.time);
    case PERF_RECORD_FORK:
      if (const auto task = take<TaskBody>(bytes)) {
        return Record{trailer.time, task->pid, task->tid,
                      ThreadStart{task->parent_pid, task->parent_tid}};
      }
      break;
    case PERF_RECORD_EXIT:
      if (const auto task = take<TaskBody>(bytes))
        return Record{trailer.time, task->pid, task->tid, ThreadEnd{}};
      break;
    case PERF_RECORD_COMM:
      if (const auto task = take<NameBody>(bytes)) {
        const bool by_exec = (header->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
        return Record{trailer.time, task->pid, task->tid, ThreadName{padded_text(bytes), by_exec}};
      }
      break;
    case PERF_RECORD_READ:
      if (const auto read = take<ReadBody>(bytes); read && event != index.end()) {
        return Record{trailer.time, read->pid, read->tid,
                      FinalReading{event->second, {read->value, read->enabled, read->running}}};
      }
      break;
    case PERF_RECORD_LOST:
      if (const auto lost = take<LostBody>(bytes))
        return Record{trailer.time, trailer.pid, trailer.tid, RingOverflow{lost->records}};
      break;
    case PERF_RECORD_SWITCH:
      return Record{trailer.time, trailer.pid, trailer.tid, ContextSwitch{state_after(*header)}};
    case PERF_RECORD_THROTTLE:
      if (event != index.end())
        return Record{trailer.time, trailer.pid, trailer.tid, Throttling{event->second}};
      break;
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace pskit
