#pragma once

#include <string_view>
#include <vector>

#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"

namespace pskit {

// Merges the kernel's records from many rings into one sequence in order of time.
//
// Each CPU writes to a ring of its own, so a library can be mapped in one ring and sampled in
// another, and the pipeline must see the mapping first. Rings are read one after the other while
// the kernel goes on writing, so sorting what has been read is not enough: a ring that was read
// early may since have got a record older than one in a ring read late. The reader therefore notes
// the time before it reads any ring. Records up to that horizon are released, and newer ones wait
// for the next round.
//
// For one thread at a time. It makes no system call: RingBuffers gives it bytes.
class RecordStream {
 public:
  // The records of the event that the kernel knows by `id` get this index.
  void name_event(uint64_t id, size_t index) { index_[id] = index; }

  // In every sample, as record_data() asks.
  void expect_data_addresses() { has_data_addresses_ = true; }
  // One record, with its header. One that is damaged, or of no use here, is dropped.
  void add(std::string_view bytes);
  // Records of equal time keep the order in which they were added.
  void release(uint64_t horizon, const RecordConsumer& consume);

 private:
  EventIndex index_;
  bool has_data_addresses_ = false;
  std::vector<Record> waiting_;
};

}  // namespace pskit
