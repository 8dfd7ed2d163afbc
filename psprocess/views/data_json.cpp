#include "psprocess/views/data_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace pskit::psprocess {

Json object_json(const ObjectSummary& object) {
  return {{"data", object.row.labels->data},
          {"kind", name_of(object.kind)},
          {"bytes", object.bytes > 0 ? Json(object.bytes) : Json()},
          {"is_upper_bound", object.is_upper_bound},
          {"file", object.file},
          {"line", object.line},
          {"source", object.source},
          {"touched_most_by", code_json(object.hottest_line)}};
}

Json sharing_json(const std::vector<SharedLine>& lines) {
  Json all = Json::array();
  for (const SharedLine& line : lines) {
    Json writes = Json::array();
    for (const LineWrite& write : line.writes) {
      writes.push_back({{"thread", write.thread},
                        {"offset", write.offset},
                        {"bytes", write.bytes},
                        {"data", write.data},
                        {"samples", write.samples}});
      writes.back().update(code_json(write.place));
    }
    all.push_back({{"data", line.data},
                   {"threads", line.threads},
                   {"kind", line.is_true ? "true" : "false"},
                   {"pid", line.pid},
                   {"address", fmt::format("{:#x}", line.address)},
                   {"samples", line.samples},
                   {"percent", line.percent},
                   {"writes", std::move(writes)}});
  }
  return all;
}

}  // namespace pskit::psprocess
