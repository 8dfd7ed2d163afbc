# Each test speaks TAP, so the harness counts cases, not files.
SH_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_EXTENSIONS = .sh
# Some of their programs use PAPI, wherever it is.
AM_TESTS_ENVIRONMENT = export BUILD_DIR='$(abs_top_builddir)' CXX='$(CXX)' \
  CC='$(strip $(CC) $(filter -I%,$(CPPFLAGS)) $(filter -L% -Wl$(comma)-rpath%,$(LDFLAGS)))';
comma = ,

END_TO_END_TESTS = \
  tests/e2e/agent.sh \
  tests/e2e/answers.sh \
  tests/e2e/attribution.sh \
  tests/e2e/books.sh \
  tests/e2e/bootstrap.sh \
  tests/e2e/callgraph.sh \
  tests/e2e/comparison.sh \
  tests/e2e/crossing.sh \
  tests/e2e/data.sh \
  tests/e2e/data_views.sh \
  tests/e2e/exports.sh \
  tests/e2e/fallback.sh \
  tests/e2e/gates.sh \
  tests/e2e/golden.sh \
  tests/e2e/hardware.sh \
  tests/e2e/html.sh \
  tests/e2e/identity.sh \
  tests/e2e/inputs.sh \
  tests/e2e/installed.sh \
  tests/e2e/known_answers.sh \
  tests/e2e/large_nodes.sh \
  tests/e2e/launchers.sh \
  tests/e2e/layers.sh \
  tests/e2e/large_frames.sh \
  tests/e2e/library_calls.sh \
  tests/e2e/library_regions.sh \
  tests/e2e/library_sanitizers.sh \
  tests/e2e/locked_down.sh \
  tests/e2e/mapping.sh \
  tests/e2e/own_code.sh \
  tests/e2e/papi.sh \
  tests/e2e/psinv_check.sh \
  tests/e2e/psprocess.sh \
  tests/e2e/psrun_options.sh \
  tests/e2e/released.sh \
  tests/e2e/right_names.sh \
  tests/e2e/runner_itself.sh \
  tests/e2e/shown_names.sh \
  tests/e2e/simulated.sh \
  tests/e2e/simulator_model.sh \
  tests/e2e/tables.sh \
  tests/e2e/teams.sh \
  tests/e2e/timeline.sh \
  tests/e2e/transparency.sh \
  tests/e2e/waiting.sh

# The library's tests use it as installed. One installation serves them all.
check_DATA = stage
.PHONY: stage
stage: all-am
	@rm -rf staged
	@$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_top_builddir)/staged' >stage.log 2>&1 || \
	  { cat stage.log; exit 1; }

# The tests read each report with psprocess.
if BUILD_PSPROCESS
TESTS = $(END_TO_END_TESTS)
if HAVE_GTEST
# In bin/, it finds share/ as the tools do.
check_PROGRAMS = bin/unit_test
TESTS += tests/unit/run.sh
endif
endif

bin_unit_test_SOURCES = tests/unit/main.cpp
nodist_bin_unit_test_SOURCES = unity/tests-unit.cpp
bin_unit_test_CPPFLAGS = $(AM_CPPFLAGS) $(GTEST_CFLAGS)
bin_unit_test_LDADD = psrun/libpsrun.la psprocess/libpsprocess.la libpsmeasure/libpsmeasure.la \
  $(TOOL_LIBS) $(GTEST_LIBS)

# ./bootstrap fuzz builds it with clang.
EXTRA_PROGRAMS = bin/fuzz
bin_fuzz_SOURCES = tests/fuzz/targets.cpp
bin_fuzz_LDFLAGS = -XCClinker -fsanitize=fuzzer
bin_fuzz_LDADD = psprocess/libpsprocess.la libpsmeasure/libpsmeasure.la $(TOOL_LIBS)
