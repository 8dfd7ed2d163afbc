#include "psrun/options.hpp"

#include <csignal>

#include "common/escape.hpp"
#include "tests/unit/support.hpp"

namespace pskit::psrun {
namespace {

Options parse(const std::string& line) { return parse_options(words(line)); }

std::string complaint(const std::string& line) {
  return error_of([&] { parse(line); });
}

TEST(Options, EndAtTheProgram) {
  const Options options = parse("-f ./app -p --help -c x");
  EXPECT_EQ(options.command, words("./app -p --help -c x"));
  EXPECT_EQ(options.scope.split, Split::kByProcess);
  EXPECT_EQ(options.action, Action::kMeasure);
}

TEST(Options, EndAtTwoDashes) { EXPECT_EQ(parse("-q -- -app -- -f").command, words("-app -- -f")); }

TEST(Options, AnOptionalValueAttachesOnlyWithEquals) {
  EXPECT_EQ(parse("--resource=5 ./app").resource_seconds, 5U);
  const Options bare = parse("--resource 5 ./app");
  EXPECT_EQ(bare.resource_seconds, 1U);
  EXPECT_EQ(bare.command, words("5 ./app"));
  EXPECT_EQ(parse("-r ./app").command, Strings{"./app"});
}

TEST(Options, CannotBeAbbreviated) {
  EXPECT_TRUE(holds(complaint("--conf x ./app"), "cannot be abbreviated: did you mean '--config'"));
}

TEST(Options, AValueMayAttachOrFollow) {
  for (const char* form : {"-cipc", "-c ipc", "--config ipc", "--config=ipc", "-qc ipc"}) {
    EXPECT_EQ(parse(std::string(form) + " ./app").config, "ipc") << form;
  }
}

TEST(Options, AValueMayLookLikeAnOptionOrAProgram) {
  EXPECT_EQ(parse("-a -O3 ./app").annotation, "-O3");
  EXPECT_EQ(parse("-a -f ./app").annotation, "-f");
  EXPECT_EQ(parse("-a =x ./app").annotation, "=x");
  EXPECT_EQ(parse("-o report ./app").output, "report");
  EXPECT_EQ(parse("-o ./app ./app").command, Strings{"./app"});
}

TEST(Options, ASlipGetsASuggestion) {
  EXPECT_TRUE(holds(complaint("--ouptut x ./app"), "did you mean '--output'"));
  EXPECT_TRUE(holds(complaint("--engine kernal ./app"), "did you mean 'kernel'"));
  EXPECT_TRUE(holds(complaint("-S USR ./app"), "did you mean 'USR1'"));
}

TEST(Options, AMissingEmptyOrRepeatedValueIsAnError) {
  EXPECT_TRUE(holds(complaint("-c"), "missing"));
  EXPECT_TRUE(holds(error_of([] { parse_options({"-o", "", "./app"}); }), "empty"));
  EXPECT_TRUE(holds(complaint("-c a -c b ./app"), "given twice"));
  EXPECT_TRUE(holds(complaint("--md5=yes ./app"), "--md5"));
}

TEST(Options, ListsAddUp) {
  const Options options = parse("-e a,b -e c -S USR1,sigusr2 -S 1 ./app");
  EXPECT_EQ(options.events, words("a b c"));
  EXPECT_EQ(options.snapshot_signals, (std::vector{SIGUSR1, SIGUSR2, SIGHUP}));
  EXPECT_EQ(parse("-S TERM,URG,WINCH,SYS ./app").snapshot_signals,
            (std::vector{SIGTERM, SIGURG, SIGWINCH, SIGSYS}));
}

TEST(Options, AProgramIsNeededOnlyToRunOne) {
  EXPECT_TRUE(holds(complaint("-c profile"), "name a program"));
  EXPECT_EQ(parse("--explain").action, Action::kExplain);
  EXPECT_EQ(parse("--list").action, Action::kList);
  EXPECT_EQ(parse("--pid 12").pid, 12);
}

TEST(Options, ContradictionsAreRefused) {
  EXPECT_TRUE(holds(complaint("-e cycles -c ipc ./app"), "-e and --config"));
  EXPECT_TRUE(holds(complaint("--pid 1 ./app"), "not both"));
  EXPECT_TRUE(holds(complaint("--pid 1 --repeat 2"), "--pid and --repeat"));
  EXPECT_TRUE(holds(complaint("--pid 1 --engine papi"), "cannot attach"));
  EXPECT_TRUE(holds(complaint("--resourceonly --delay 1 ./app"), "measures no event"));
  EXPECT_TRUE(holds(complaint("--resourceonly -c ipc ./app"), "measures no event"));
}

TEST(Options, NumbersAreChecked) {
  EXPECT_TRUE(holds(complaint("--repeat 0 ./app"), "--repeat: '0'"));
  EXPECT_TRUE(holds(complaint("--pid 1 --duration 1s"), "--duration: '1s'"));
  EXPECT_TRUE(holds(complaint("-t 0 ./app"), "at least 1"));
  EXPECT_TRUE(holds(complaint("-S KILL ./app"), "SIGKILL"));
}

TEST(Escape, UsersTextStaysText) {
  EXPECT_EQ(printable("caf\xc3\xa9 \x1b[2J\xff"), "caf\xc3\xa9 \\x1b[2J\\xff");
  for (const std::string odd : {"\x1f", "\x7f", "\x80", "\xff"}) {
    for (size_t at = 0; at < 20; ++at) {
      const std::string plain = std::string(at, ' ') + std::string(19 - at, '~');
      EXPECT_EQ(printable(plain.substr(0, at) + odd + plain.substr(at)).size(), 23U) << at;
    }
  }
  EXPECT_EQ(shell_quote("a.out"), "a.out");
  EXPECT_EQ(shell_quote("it's $(x)"), R"('it'\''s $(x)')");
  EXPECT_EQ(shell_quote("a\nb'"), R"($'a\x0ab\'')");
}

}  // namespace
}  // namespace pskit::psrun
