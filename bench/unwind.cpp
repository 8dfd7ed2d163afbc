// Samples its own work, then unwinds those snapshots with our unwinder and with libdw's, by turns.
// Each round starts cold, and prints the CPU microseconds a stack of each, the frames a stack, and
// the percentage of stacks on which they agree. Usage: unwind ROUNDS
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <map>
#include <regex>
#include <sstream>

#include "libpsmeasure/record/unwind/unwinder.hpp"
#include "tests/unit/own_stack.hpp"

namespace pskit {
namespace {

using Stacks = std::vector<std::vector<CodeLocation>>;

std::vector<Snapshot> snapshots(4000);
std::atomic<size_t> taken = 0;

// It passes through the program, the C++ library and libc, at many depths.
void work() {
  const std::regex number_list("([0-9]+[.,]?)+");
  std::map<std::string, bool> verdicts;
  for (int i = 0; i < 100; ++i) {
    std::ostringstream text;
    text << i * 1.37 << ',' << i;
    verdicts[text.str()] = std::regex_match(text.str(), number_list);
  }
}

void take_snapshots() {
  for (Snapshot& snapshot : snapshots) snapshot.stack.resize(kStackSnapshotBytes);
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    if (taken < snapshots.size())
      fill_snapshot(*static_cast<ucontext_t*>(context), snapshots[taken++]);
  };
  ::sigaction(SIGALRM, &action, nullptr);
  ::ualarm(250, 250);
  while (taken < snapshots.size()) work();
  ::ualarm(0, 0);
}

Stacks by_our_unwinder(const ModuleTable& modules, const AddressSpace& space) {
  Unwinder unwinder(modules);
  Stacks stacks;
  for (const Snapshot& snapshot : snapshots)
    stacks.push_back(unwinder.unwind(snapshot, space).frames);
  return stacks;
}

// What libdw's callbacks share.
struct Walk {
  const AddressSpace& space;
  const Snapshot* snapshot = nullptr;
  Stacks stacks{};
};

pid_t only_thread(Dwfl* /*session*/, void* walk, void** thread) {
  return std::exchange(*thread, walk) == nullptr ? ::getpid() : 0;
}

bool read_word(Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* word, void* walk) {
  const auto found = static_cast<Walk*>(walk)->snapshot->word_at(address);
  *word = found.value_or(0);
  return found.has_value();
}

bool set_registers(Dwfl_Thread* thread, void* walk) {
  const Registers& registers = *static_cast<Walk*>(walk)->snapshot->registers;
  std::array<Dwarf_Word, kRegisterCount> words{};
  for (size_t i = 0; i < kRegisterCount; ++i) words[i] = registers.values[i].value_or(registers.pc);
  dwfl_thread_state_register_pc(thread, registers.pc);
  return dwfl_thread_state_registers(thread, 0, kRegisterCount, words.data());
}

int add_frame(Dwfl_Frame* frame, void* argument) {
  Walk& walk = *static_cast<Walk*>(argument);
  Dwarf_Addr pc = 0;
  bool was_interrupted = false;
  dwfl_frame_pc(frame, &pc, &was_interrupted);
  const auto location = walk.space.locate(pc - (was_interrupted ? 0 : 1));
  if (!location) return DWARF_CB_ABORT;
  walk.stacks.back().push_back(*location);
  return DWARF_CB_OK;
}

int walk_snapshots(Dwfl_Thread* thread, void* argument) {
  Walk& walk = *static_cast<Walk*>(argument);
  for (const Snapshot& snapshot : snapshots) {
    walk.snapshot = &snapshot;
    walk.stacks.emplace_back();
    dwfl_thread_getframes(thread, add_frame, &walk);
  }
  return DWARF_CB_OK;
}

Stacks by_libdw(const AddressSpace& space) {
  Dwfl_Callbacks files{};
  files.find_elf = dwfl_linux_proc_find_elf;
  files.find_debuginfo = [](auto...) { return -1; };
  Dwfl_Thread_Callbacks threads{};
  threads.next_thread = only_thread;
  threads.memory_read = read_word;
  threads.set_initial_registers = set_registers;

  Walk walk{space};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&files), dwfl_end);
  if (dwfl_linux_proc_report(session.get(), ::getpid()) != 0 ||
      dwfl_report_end(session.get(), nullptr, nullptr) != 0 ||
      !dwfl_attach_state(session.get(), nullptr, ::getpid(), &threads, &walk) ||
      dwfl_getthreads(session.get(), walk_snapshots, &walk) != 0) {
    throw std::runtime_error(dwfl_errmsg(-1));
  }
  return std::move(walk.stacks);
}

void print_round(const ModuleTable& modules, const AddressSpace& space) {
  const std::clock_t start = std::clock();
  const Stacks ours = by_our_unwinder(modules, space);
  const std::clock_t middle = std::clock();
  const Stacks theirs = by_libdw(space);
  const std::clock_t end = std::clock();
  size_t frames = 0;
  size_t agreed = 0;
  for (size_t i = 0; i < snapshots.size(); ++i) {
    frames += ours[i].size();
    if (ours[i] == theirs.at(i)) ++agreed;
  }
  const auto each = [](auto sum) {
    return static_cast<double>(sum) / static_cast<double>(snapshots.size());
  };
  fmt::print("{} {} {} {}\n", each(middle - start), each(end - middle), each(frames),
             100 * each(agreed));
}

}  // namespace
}  // namespace pskit

int main(int argc, char** argv) {
  pskit::take_snapshots();
  pskit::ModuleTable modules;
  const pskit::AddressSpace space = pskit::own_address_space(modules);
  for (int rounds = argc > 1 ? std::stoi(argv[1]) : 1; rounds > 0; --rounds)
    pskit::print_round(modules, space);
}
