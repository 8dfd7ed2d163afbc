#include "libpsmeasure/record/sources/kernel/record_stream.hpp"

#include <algorithm>

namespace pskit {

void RecordStream::add(std::string_view bytes) {
  if (auto record = decode_record(bytes, index_, has_data_addresses_))
    waiting_.push_back(std::move(*record));
}

void RecordStream::release(uint64_t horizon, const RecordConsumer& consume) {
  std::ranges::stable_sort(waiting_, {}, &Record::time);
  const auto end = std::ranges::upper_bound(waiting_, horizon, {}, &Record::time);
  std::for_each(waiting_.begin(), end, consume);
  waiting_.erase(waiting_.begin(), end);
}

}  // namespace pskit
