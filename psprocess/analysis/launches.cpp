#include "psprocess/analysis/launches.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// Ranks that never wait for each other need not overlap, and the nodes' clocks may differ.
constexpr double kLongestGapOfUnnamedJob = 10;

bool is_placed_by_time(const Execution& execution) {
  return execution.rank && execution.started && !execution.instance.empty();
}

std::string member_of(const Execution& execution) {
  if (!is_placed_by_time(execution)) return execution.run;
  return fmt::format("{} {} {}", execution.run, execution.instance, execution.rank.value_or(0));
}

std::optional<unsigned> shared_rank(const std::set<unsigned>& many, const std::set<unsigned>& few) {
  const auto rank = std::ranges::find_if(few, [&](unsigned own) { return many.contains(own); });
  return rank != few.end() ? std::optional(*rank) : std::nullopt;
}

}  // namespace

const std::string& Launches::Grouping::run_of(const Execution& execution) const {
  const auto found = name_by_member.find(member_of(execution));
  if (found == name_by_member.end()) fail("the inputs changed while they were read; run again");
  return found->second;
}

void Launches::add(const Execution& execution) {
  const std::string member = member_of(execution);
  const double start = static_cast<double>(execution.started.value_or(0)) / 1e9;
  auto [entry, is_new] = pieces_.try_emplace(member);
  Piece& piece = entry->second;
  if (is_new) {
    piece = {{member}, is_placed_by_time(execution), execution.job, {execution.run}, {member},
             start};
  }
  piece.size = std::max(piece.size, execution.ranks.value_or(0));
  piece.wall_seconds = std::max(piece.wall_seconds, execution.wall_seconds);
  piece.start = std::min(piece.start, start);
  piece.end = std::max(piece.end, start + execution.wall_seconds.value_or(0));
  if (!execution.rank) return;
  piece.ranks.insert(*execution.rank);
  // Of a rank's processes, only the first has a command line.
  if (!piece.can_join && !execution.command_line.empty()) {
    unparted_processes_[{execution.run, *execution.rank}].insert(
        fmt::format("{} {}", execution.hostname, execution.pid));
  }
}

// In seconds, from the launch's end. Empty where this round cannot join them.
std::optional<double> Launches::distance(const Piece& launch, const Piece& later, Round round) {
  const double gap = std::max(later.start - launch.end, 0.0);
  const bool is_near =
      round == Round::kNearest ? !later.job.empty() || gap <= kLongestGapOfUnnamedJob : gap == 0;
  const bool fits = is_near && launch.job == later.job && launch.size == later.size &&
                    (round != Round::kSameNode || launch.stated_runs == later.stated_runs) &&
                    !shared_rank(launch.ranks, later.ranks);
  return fits ? std::optional(gap) : std::nullopt;
}

Launches::Pieces Launches::joined(Pieces pieces, Round round) {
  std::ranges::stable_sort(pieces, {}, &Piece::start);
  Pieces launches;
  std::vector<size_t> unfinished;
  for (Piece& piece : pieces) {
    std::erase_if(unfinished, [&](size_t index) {
      return launches[index].ranks.size() == launches[index].size ||
             (round != Round::kNearest && launches[index].end < piece.start);
    });
    Piece* nearest = nullptr;
    double least = 0;
    for (const size_t index : unfinished) {
      const auto gap = piece.can_join ? distance(launches[index], piece, round) : std::nullopt;
      if (!gap || (nearest != nullptr && *gap >= least)) continue;
      nearest = &launches[index];
      least = *gap;
    }
    if (nearest == nullptr) {
      if (piece.can_join) unfinished.push_back(launches.size());
      launches.push_back(std::move(piece));
      continue;
    }
    nearest->ranks.merge(piece.ranks);
    nearest->stated_runs.merge(piece.stated_runs);
    append(nearest->members, std::move(piece.members));
    nearest->wall_seconds = std::max(nearest->wall_seconds, piece.wall_seconds);
    nearest->end = std::max(nearest->end, piece.end);
  }
  return launches;
}

// `launches` are in order of their starts.
std::vector<std::string> Launches::notes_on(const Pieces& launches) const {
  std::set<std::string> notes;
  std::map<std::string, const Piece*> last_of_job;
  for (const Piece& launch : launches) {
    if (!launch.can_join) continue;
    const Piece* last = std::exchange(last_of_job[launch.job], &launch);
    if (last == nullptr || !shared_rank(last->ranks, launch.ranks)) continue;
    const bool is_of_one_node = launch.job.empty() && launch.stated_runs.size() == 1 &&
                                last->stated_runs.size() == 1 &&
                                launch.stated_runs != last->stated_runs;
    if (launch.start < last->end && !is_of_one_node) {
      notes.insert(
          "WARNING: a rank appears twice at the same time. Each start of it is taken for another "
          "run, but which ranks ran together is a guess; give each launch a folder of its own.");
    } else if (!launch.job.empty()) {
      notes.insert(fmt::format(
          "Ranks of job {} appear more than once, so it is taken for several runs, by their times.",
          launch.job));
    }
  }
  std::vector<std::string> repeated;
  for (const auto& [place, processes] : unparted_processes_) {
    if (processes.size() > 1) add_once(repeated, std::to_string(place.second));
  }
  if (!repeated.empty()) {
    notes.insert(fmt::format(
        "WARNING: these ranks appear more than once in one run, and are added up: {}. If they are "
        "of several launches, give each a folder of its own.",
        abridged_list(repeated)));
  }
  return as_list(notes);
}

Launches::Grouping Launches::group() const {
  Pieces pieces;
  for (const auto& [member, piece] : pieces_) pieces.push_back(piece);
  for (const Round round : {Round::kSameNode, Round::kSameTime, Round::kNearest})
    pieces = joined(std::move(pieces), round);

  Grouping grouping;
  grouping.notes = notes_on(pieces);
  std::set<std::string> stated;
  for (const Piece& launch : pieces) {
    const bool is_as_stated =
        launch.stated_runs.size() == 1 && stated.insert(*launch.stated_runs.begin()).second;
    grouping.is_regrouped = grouping.is_regrouped || !is_as_stated;
    for (const std::string& member : launch.members) grouping.name_by_member[member] = launch.name;
    grouping.launches.push_back(launch);
  }
  return grouping;
}

}  // namespace pskit::psprocess
