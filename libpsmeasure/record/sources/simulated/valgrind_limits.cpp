#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/simulator.hpp"
#include "libpsmeasure/record/sources/simulated/channel.h"
#include "libpsmeasure/system/elf_file.hpp"

namespace pskit {
namespace {

constexpr auto kAvx512Cpus = std::to_array<std::string_view>(
    {"x86-64-v4", "knl", "knm", "skylake-avx512", "cannonlake", "icelake-client", "icelake-server",
     "cascadelake", "cooperlake", "tigerlake", "rocketlake", "sapphirerapids", "emeraldrapids",
     "graniterapids", "diamondrapids", "znver4", "znver5"});
constexpr auto kSveCpus = std::to_array<std::string_view>(
    {"a64fx", "neoverse-v", "neoverse-n2", "neoverse-n3", "neoverse-512tvb", "grace", "armv9"});

#ifdef __aarch64__
constexpr std::string_view kWideVectors = "SVE";
#else
constexpr std::string_view kWideVectors = "AVX-512";
#endif

constexpr std::string_view kUnflushed =
    "The program asks for denormal numbers to be taken as zero, as -ffast-math does. Valgrind "
    "keeps them, so its results may differ.";
// What the log says, and what that means.
constexpr auto kChanges = std::to_array<std::pair<std::string_view, std::string_view>>({
    {PSKIT_LOG_LONG_DOUBLE,
     "The program computes in long double, which has only 64 bits under Valgrind, so its results "
     "may differ."},
    {PSKIT_LOG_ROUNDING,
     "The program sets a rounding mode, which Valgrind's arithmetic ignores, so its results may "
     "differ."},
    {"mxcsr.fz", kUnflushed},
    {"mxcsr.daz", kUnflushed},
    {"Unmasking",
     "The program asks for floating-point exceptions to trap, and under Valgrind none does."},
    {PSKIT_LOG_RENAMED,
     "A program was started under another name, but Valgrind gives it its path as argv[0]."},
    {"Stack overflow in thread",
     "The program overflowed its stack, which under Valgrind cannot grow past the `ulimit -s` with "
     "which it was started."},
});

// The note that `ld -z x86-64-v4` and `gcc -mneeded` write.
bool needs_x86_64_v4(std::string_view notes) {
  constexpr uint32_t kIsaNeeded = 0xc0008002;
  constexpr uint32_t kVersion4 = 8;
  for (std::array<uint32_t, 3> property{}; notes.size() >= sizeof property;
       notes.remove_prefix(4)) {
    std::memcpy(property.data(), notes.data(), sizeof property);
    if (property[0] == kIsaNeeded && property[1] == 4) return (property[2] & kVersion4) != 0;
  }
  return false;
}

// The first line that follows `marker`, less Valgrind's "==PID==".
std::string line_after(std::string_view log, std::string_view marker) {
  const std::vector<std::string> lines =
      split(log.substr(std::min(log.find(marker), log.size())), '\n');
  if (lines.size() < 2) return "";
  const size_t prefix_end = lines[1].find("== ");
  return std::string(trim(lines[1].substr(prefix_end == std::string::npos ? 0 : prefix_end + 3)));
}

}  // namespace

std::optional<std::string> unsupported_by_flags(std::string_view flags) {
  bool avx512 = false;
  bool sve = false;
  for (const std::string& flag : words(flags)) {
    if (flag.starts_with("-march=") || flag.starts_with("-mcpu=")) {
      const std::string cpu = flag.substr(flag.find('=') + 1);
      avx512 = std::ranges::count(kAvx512Cpus, cpu) > 0;
      const bool has_sve = std::ranges::any_of(
          kSveCpus, [&](std::string_view name) { return cpu.starts_with(name); });
      sve = (has_sve || contains(cpu, "+sve")) && !contains(cpu + "+", "+nosve+");
    }
    if (flag.starts_with("-mavx512")) avx512 = true;
    if (flag == "-mno-avx512f") return std::nullopt;
  }
  if (avx512) return "AVX-512";
  return sve ? std::optional<std::string>("SVE") : std::nullopt;
}

std::optional<std::string> unsupported_instruction_set(const std::string& executable) {
  const auto file = ElfFile::open(executable);
  if (!file) return std::nullopt;
  if (needs_x86_64_v4(file->section_content(".note.gnu.property"))) return "AVX-512";
  for (const char* section : {".GCC.command.line", ".debug_str"}) {
    for (std::string_view strings = file->section_content(section); !strings.empty();) {
      const std::string_view text = strings.substr(0, strings.find('\0'));
      strings.remove_prefix(std::min(strings.size(), text.size() + 1));
      if (!contains(text, " -m")) continue;
      if (auto found = unsupported_by_flags(text)) return found;
    }
  }
  return std::nullopt;
}

bool copy_without_clang_dwarf(const std::string& executable, const std::string& copy) {
  const auto file = ElfFile::open(executable);
  if (!file) return false;
  const std::vector<ElfFile::Section> sections = file->sections();
  // gcc writes this section only into the .dwo files of split DWARF.
  if (std::ranges::count(sections, ".debug_str_offsets", &ElfFile::Section::name) == 0)
    return false;
  std::error_code error;
  std::filesystem::copy_file(executable, copy, error);
  if (!error) std::filesystem::permissions(copy, std::filesystem::perms::owner_all, error);
  if (error)
    fail("cannot copy {} to {}: {}; set TMPDIR to a place with room", executable, copy,
         error.message());
  // Renaming the sections hides them, and moves nothing.
  const UniqueFd fd(::open(copy.c_str(), O_WRONLY | O_CLOEXEC));
  for (const ElfFile::Section& section : sections) {
    if (!section.name.starts_with(".debug_")) continue;
    if (::pwrite(fd.get(), ".hide", 5, static_cast<off_t>(section.name_offset)) != 5) {
      fail("cannot write {}: {}", copy, errno_text());
    }
  }
  return true;
}

std::optional<std::string> explain_valgrind_log(std::string_view log) {
  constexpr std::string_view kUndecoded = "Unrecognised instruction at address ";
  if (contains(log, kUndecoded)) {
    const size_t address = log.find(kUndecoded) + kUndecoded.size();
    return fmt::format(
        "Valgrind stopped the program at {}, on an instruction that it cannot run, most likely "
        "{}: {}.",
        log.substr(address, log.find_first_of(".\n", address) - address), kWideVectors,
        rebuild_advice(kWideVectors));
  }
  if (contains(log, "debuginfo reader: Possibly corrupted")) {
    return fmt::format(
        "Valgrind cannot read the debug information of {}, most likely clang's DWARF 5. "
        "Build it with -gdwarf-4, or use Valgrind 3.20 or later.",
        line_after(log, "for image:"));
  }
  if (contains(log, "Can't execute setuid"))
    return "Valgrind cannot run a setuid program, and the program tried to start one.";
  if (contains(log, "Max number of threads is too low")) {
    return "the program has more threads at once than Valgrind has room for; raise the limit, as "
           "in VALGRIND_OPTS=--max-threads=5000.";
  }
  if (contains(log, PSKIT_LOG_32_BIT)) {
    return "a process started a 32-bit program, which ran without being simulated; set "
           "PS_HWPC_SIMULATOR=callgrind to include it.";
  }
  if (contains(log, "Valgrind's memory management: out of memory"))
    return "Valgrind ran out of memory; use a smaller input.";
  if (contains(log, "the 'impossible' happened") || contains(log, "Assertion '")) {
    return "Valgrind crashed; a newer Valgrind may run this program.";
  }
  return std::nullopt;
}

std::vector<std::string> changes_in_valgrind_log(std::string_view log) {
  std::vector<std::string> changes;
  constexpr std::string_view kUnknownCall = "-linux syscall: ";
  for (size_t at = 0; (at = log.find(kUnknownCall, at)) != std::string_view::npos;) {
    at += kUnknownCall.size();
    add_once(changes, fmt::format("Valgrind does not know system call {}, and made it fail with "
                                  "ENOSYS, so the program may have run other code than it does "
                                  "alone. A newer Valgrind may know it.",
                                  log.substr(at, log.find_first_not_of("0123456789", at) - at)));
  }
  for (const auto& [marker, sentence] : kChanges) {
    if (contains(log, marker)) add_once(changes, std::string(sentence));
  }
  return changes;
}

}  // namespace pskit
