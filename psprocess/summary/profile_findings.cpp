#include <algorithm>

#include "common/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/crediting.hpp"
#include "psprocess/analysis/data_objects.hpp"
#include "psprocess/analysis/sharing.hpp"
#include "psprocess/summary/findings.hpp"

namespace pskit::psprocess {
namespace {

using Kind = Sentence::Kind;

constexpr double kWorthNaming = 0.05;
constexpr double kWorthASentence = 0.1;

class ProfileSentences {
 public:
  ProfileSentences(const Evidence& evidence, const Wording& wording)
      : evidence_(evidence),
        wording_(wording),
        cost_(evidence.part.waiting ? "running time" : wording.cost_of(evidence.part)) {}

  // Each is a sentence with what belongs to it, and the largest comes first.
  std::vector<Sentence> in_order() const {
    std::vector<std::pair<double, std::vector<Sentence>>> topics;
    const Part& part = evidence_.part;
    const auto add = [&](uint64_t samples, std::vector<Sentence> sentences) {
      topics.emplace_back(share_of(samples, part.samples()), std::move(sentences));
    };
    if (!evidence_.work.empty()) add(evidence_.work[0].samples, work());
    add(evidence_.samples_in(Category::kMpi), mpi());
    add(evidence_.samples_in(Category::kOpenMp), openmp());
    if (part.waiting) topics.push_back(waits(*part.waiting));
    std::ranges::stable_sort(topics, std::greater(), [](const auto& topic) { return topic.first; });
    std::vector<Sentence> sentences;
    for (auto& [share, own] : topics) append(sentences, std::move(own));
    append(sentences, imbalance());
    return sentences;
  }

  std::vector<Sentence> details() const {
    std::vector<Sentence> sentences = split();
    std::vector<std::string> next;
    for (size_t i = 1; i < std::min<size_t>(evidence_.work.size(), 3); ++i) {
      const Hotspot& own = evidence_.work[i];
      if (is_over(own.samples, kWorthNaming))
        next.push_back(fmt::format("{} ({})", wording_.function(own.place), share(own.samples)));
    }
    if (!next.empty())
      sentences.push_back(
          {Kind::kDetail,
           fmt::format("Then {} {}.", next.size() > 1 ? "come" : "comes", listed(next))});
    return sentences;
  }

  std::vector<Sentence> work() const {
    const Hotspot& top = evidence_.work[0];
    std::string text = wording_.function(top.place);
    if (!top.is_own && top.place.function != kUnknownName && !top.place.module.starts_with('['))
      text += ", in " + base_name(top.place.module) + ",";
    if (10 * top.in_calls > top.samples && top.call.empty()) text += ", with its library calls,";
    text += fmt::format(" has {} of the {}", share(top.samples), cost_);
    const bool is_one_line = share_of(top.line_samples, top.samples) >= 0.97;
    const std::string call =
        top.call.empty() ? "" : fmt::format("in {}", wording_.labels.label_of(top.call));
    if (top.place.line > 0 && top.is_own) {
      text += is_one_line
                  ? fmt::format(", {}at {}", call.empty() ? "" : "mostly " + call + " ",
                                line_text(top.place))
                  : fmt::format("; {} alone has {}{}", line_text(top.place),
                                share(top.line_samples), call.empty() ? "" : ", mostly " + call);
    } else if (!call.empty()) {
      text += ", mostly " + call;
    }
    const uint64_t in_runtimes =
        evidence_.samples_in(Category::kMpi) + evidence_.samples_in(Category::kOpenMp);
    if (share_of(top.samples, evidence_.samples - in_runtimes) < kWorthASentence)
      text = "No function stands out: " + text;
    std::vector<Sentence> sentences = {{Kind::kFinding, text + ".", top.place}};
    if (top.is_own) wording_.quote(top.place, sentences);
    return sentences;
  }

 private:
  std::string share(uint64_t samples) const { return share_text(samples, evidence_.samples); }
  bool is_over(uint64_t samples, double least) const {
    return share_of(samples, evidence_.samples) >= least;
  }

  static const Hotspot* first_own(const std::vector<Hotspot>& hotspots) {
    const auto found = std::ranges::find_if(hotspots, &Hotspot::is_own);
    return found != hotspots.end() ? &*found : nullptr;
  }

  std::vector<Sentence> mpi() const {
    const uint64_t samples = evidence_.samples_in(Category::kMpi);
    if (!is_over(samples, kWorthNaming)) return {};
    const std::string text = fmt::format("MPI has {} of the {}", share(samples), cost_);
    const Hotspot* top = first_own(evidence_.mpi);
    if (top == nullptr) return {{Kind::kFinding, text + "."}};
    std::vector<Sentence> sentences = {
        {Kind::kFinding,
         fmt::format("{}; {} is in {} from {}.", text, share(top->line_samples),
                     top->call.empty() ? "calls" : wording_.labels.label_of(top->call),
                     wording_.function_and_line(top->place)),
         top->place}};
    if (evidence_.work.empty() || top->line_samples > evidence_.work[0].line_samples)
      wording_.quote(top->place, sentences);
    return sentences;
  }

  std::vector<Sentence> openmp() const {
    const uint64_t samples = evidence_.samples_in(Category::kOpenMp);
    if (!is_over(samples, kWorthNaming)) return {};
    const std::string text =
        fmt::format("The OpenMP runtime has {} of the {}", share(samples), cost_);
    if (!evidence_.part.has_stacks())
      return {{Kind::kFinding, text + ", which is where idle threads spin."}};
    uint64_t in_no_region = 0;
    size_t regions = 0;
    for (const Hotspot& own : evidence_.openmp) {
      in_no_region += own.is_own ? 0 : own.samples;
      regions += own.is_own ? own.lines : 0;
    }
    const Hotspot* top = first_own(evidence_.openmp);
    if (top == nullptr || in_no_region > 2 * (samples - in_no_region)) {
      return {{Kind::kFinding,
               fmt::format(
                   "{}; {} is in workers that are in no region, as when they wait for serial code.",
                   text, share(in_no_region))}};
    }
    if (regions > 4 && 4 * top->line_samples < samples) {
      return {{Kind::kFinding,
               fmt::format("{}: {} at {} regions, of which none stands out, and {} between them. "
                           "Fewer, larger regions would cut it.",
                           text, share(samples - in_no_region), regions, share(in_no_region))}};
    }
    const char* wait = evidence_.part.report().caveats.has(CaveatKind::kInferredRegions)
                           ? "threads waiting, by inference at the region in"
                           : "threads waiting at the region in";
    const bool is_a_wait = top->call.empty() || top->call == kOpenMpRuntimeName;
    std::vector<Sentence> sentences = {
        {Kind::kFinding,
         fmt::format("{}; {} is {} {}.", text, share(top->line_samples),
                     is_a_wait ? wait : fmt::format("in {} from", top->call),
                     wording_.function_and_line(top->place)),
         top->place}};
    if (evidence_.work.empty() || top->line_samples > evidence_.work[0].line_samples)
      wording_.quote(top->place, sentences);
    return sentences;
  }

  std::vector<Sentence> imbalance() const {
    if (!evidence_.imbalance) return {};
    const auto [busiest, idlest, above_mean] = *evidence_.imbalance;
    const RankLoad& most = evidence_.part.rank_loads.at(busiest);
    const RankLoad& least = evidence_.part.rank_loads.at(idlest);
    std::string text =
        fmt::format("The load is uneven: rank {} has {:.0f}% more {} than the mean rank", busiest,
                    100 * above_mean, least.in_mpi > 0 ? "work" : wording_.cost_of(evidence_.part));
    if (least.in_mpi > most.in_mpi) {
      text += fmt::format(", so rank {} is {} in MPI, against its {}", idlest,
                          share_text(least.in_mpi, least.all), share_text(most.in_mpi, most.all));
    }
    return {{Kind::kFinding, text + "."}};
  }

  std::vector<Sentence> split() const {
    constexpr double kMostlyOwn = 0.8;
    constexpr std::array kTitles = {"",       "own code",   "libraries", "MPI",
                                    "OpenMP", "the kernel", "unknown"};
    std::vector<std::pair<uint64_t, const char*>> parts;
    for (size_t i = 0; i < kTitles.size(); ++i) {
      if (is_over(evidence_.by_category[i], 0.01))
        parts.emplace_back(evidence_.by_category[i], kTitles[i]);
    }
    if (parts.empty() || is_over(evidence_.samples_in(Category::kOwn), kMostlyOwn)) return {};
    std::ranges::stable_sort(parts, std::greater(), [](const auto& own) { return own.first; });
    std::vector<std::string> texts;
    texts.reserve(parts.size());
    for (const auto& [samples, title] : parts)
      texts.push_back(fmt::format("{} {}", title, share(samples)));
    return {{Kind::kDetail, "By category: " + join(texts, ", ") + "."}};
  }

  // A pool of idle threads is no finding, unless there are no others.
  std::pair<double, std::vector<Sentence>> waits(const Waiting& waiting) const {
    const bool are_all_idle = std::ranges::all_of(waiting.threads, &ThreadTimes::is_idle);
    ThreadTimes sum;
    for (const ThreadTimes& own : waiting.threads) {
      if (own.is_idle && !are_all_idle) continue;
      sum.running += own.running;
      sum.runnable += own.runnable;
      sum.blocked += own.blocked;
    }
    const auto part_of = [&](double seconds) {
      return share_text(static_cast<uint64_t>(seconds * 1e6),
                        static_cast<uint64_t>(sum.wall() * 1e6));
    };
    const char* threads =
        are_all_idle || !waiting.threads.back().is_idle ? "Threads" : "The working threads";
    std::vector<Sentence> sentences;
    if (!waiting.sites.empty() && sum.blocked >= kWorthASentence * sum.wall()) {
      const WaitSite& site = waiting.sites.front();
      sentences.push_back(
          {Kind::kFinding,
           fmt::format("{} were blocked for {} of their time; {} is on {} in {}{}.", threads,
                       part_of(sum.blocked), duration_text(site.seconds * 1e9), name_of(site.cause),
                       wording_.function_and_line(site.place),
                       site.target.empty() ? "" : fmt::format(", on {}", site.target)),
           site.place});
      wording_.quote(site.place, sentences);
    }
    if (sum.runnable > 0 && sum.runnable >= kWorthASentence * sum.wall()) {
      sentences.push_back({Kind::kFinding, fmt::format("{} queued for a CPU for {} of their time.",
                                                       threads, part_of(sum.runnable))});
    }
    // Its weight is against that of running code.
    return {sum.blocked + sum.runnable > sum.running ? 1 : 0, sentences};
  }

  const Evidence& evidence_;
  const Wording& wording_;
  std::string cost_;
};

std::optional<SharedLine> worst_false_sharing(const Analysis& analysis) {
  for (const SharedLine& line : shared_lines(analysis.parts)) {
    if (!line.is_true && line.percent >= 100 * kWorthNaming) return line;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Sentence> profile_findings(const Evidence& evidence, const Wording& wording) {
  if (evidence.part.samples() == 0) return {};
  const ProfileSentences sentences(evidence, wording);
  std::vector<Sentence> all = sentences.in_order();
  append(all, sentences.details());
  return all;
}

std::vector<Sentence> further_findings(const Evidence& evidence, const Wording& wording) {
  return evidence.work.empty() ? std::vector<Sentence>()
                               : ProfileSentences(evidence, wording).work();
}

bool has_notable_false_sharing(const Analysis& analysis) {
  return worst_false_sharing(analysis).has_value();
}

std::vector<Sentence> data_findings(const Wording& wording) {
  std::vector<Sentence> sentences;
  if (const auto line = worst_false_sharing(wording.analysis)) {
    const Place writer = std::ranges::max(line->writes, {}, &LineWrite::samples).place;
    sentences.push_back(
        {Kind::kFinding,
         fmt::format("{} threads write different bytes of one cache line of {}, in {:.0f}% of the "
                     "samples: false sharing, in {}.",
                     line->threads, line->data, line->percent, wording.function_and_line(writer)),
         writer});
  }
  for (const Join& join : wording.analysis.joins) {
    if (!join.data) continue;
    const std::vector<ObjectSummary> objects = summarize_objects(join, nullptr);
    const std::vector<uint64_t>& totals = join.data->objects.totals;
    const auto top = std::ranges::find_if(
        objects, [](const ObjectSummary& own) { return has_own_name(own.kind); });
    if (top == objects.end() || share_of(top->row.samples[0], totals[0]) < kWorthASentence)
      continue;
    std::vector<std::string> shares;
    for (size_t i = 0; i < std::min<size_t>(totals.size(), 2); ++i) {
      const bool is_inferred = join.data->objects.columns[i].origin == Origin::kInferred;
      shares.push_back(fmt::format("{} of the {}{}", share_text(top->row.samples[i], totals[i]),
                                   wording.cost_of(*join.data->parts[i]),
                                   is_inferred ? " (inferred)" : ""));
    }
    const std::string size = top->bytes > 0 ? " (" + object_size_text(*top) + ")" : "";
    sentences.push_back(
        {Kind::kFinding, fmt::format("{} {}{} has {}.",
                                     top->kind == DataKind::kHeap     ? "The data allocated at"
                                     : top->kind == DataKind::kGlobal ? "The variable"
                                                                      : "The file",
                                     top->row.labels->data, size, listed(shares))});
    if (top->kind == DataKind::kHeap) {
      const auto site = std::ranges::find(join.data->parts[0]->profile()->texts, top->file);
      if (site != join.data->parts[0]->profile()->texts.end())
        wording.quote({top->hottest_line.module, *site, {}, top->line}, sentences);
    }
    break;
  }
  return sentences;
}

}  // namespace pskit::psprocess
