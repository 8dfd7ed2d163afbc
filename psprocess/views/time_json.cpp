#include "psprocess/views/time_json.hpp"

#include <nlohmann/json.hpp>

namespace pskit::psprocess {
namespace {

// Null where it stands for several.
Json thread_json(const Task* task, size_t threads) {
  return threads == 1 ? Json(task->text_of(Key::kThread)) : Json();
}

Json site_json(const WaitSite& site) {
  Json json = {{"seconds", site.seconds}, {"cause", name_of(site.cause)}, {"target", site.target}};
  json.update(code_json(site.place));
  return json;
}

}  // namespace

Json span_json(TimeSpan span) {
  return {{"from", seconds_in(span.from)}, {"to", seconds_in(span.to)}};
}

Json timeline_json(const TimedSum& times) {
  Json json = span_json(times.timeline().span);
  json["slice"] = seconds_in(times.timeline().slice_ns);
  for (const Phase& phase : times.phases) {
    Json own = span_json(phase.span);
    own.update({{"cpus_busy", phase.cpus_busy ? Json(*phase.cpus_busy) : Json()},
                {"samples", phase.samples},
                {"functions", Json::array()}});
    for (const auto& [place, samples] : phase.functions)
      own["functions"].push_back(
          {{"module", place.module}, {"function", place.function}, {"samples", samples}});
    json["phases"].push_back(std::move(own));
  }
  return json;
}

Json waiting_json(const Waiting& waiting) {
  Json json = {{"threads", Json::array()}, {"waits", Json::array()}};
  for (const ThreadTimes& own : waiting.threads) {
    json["threads"].push_back(
        {{"thread", thread_json(own.task, own.threads)},
         {"threads", own.threads},
         {"idle", own.is_idle},
         {"wall", own.wall()},
         {"running", own.running},
         {"runnable", own.runnable},
         {"blocked", own.blocked},
         {"mostly_blocked", own.main_wait ? site_json(*own.main_wait) : Json()}});
  }
  for (const WaitSite& site : waiting.sites) {
    json["waits"].push_back({{"thread", thread_json(site.task, site.threads)},
                             {"threads", site.threads},
                             {"idle", site.is_idle}});
    json["waits"].back().update(site_json(site));
  }
  return json;
}

}  // namespace pskit::psprocess
