noinst_LTLIBRARIES += libpshwpc/libcore.la

libpshwpc_libcore_la_SOURCES = \
  libpshwpc/config/config.cpp libpshwpc/config/config.hpp \
  libpshwpc/config/config_reader.cpp libpshwpc/config/config_reader.hpp \
  libpshwpc/config/config_search.cpp libpshwpc/config/config_search.hpp \
  libpshwpc/engines/engine.cpp libpshwpc/engines/engine.hpp \
  libpshwpc/engines/kernel/counter_layout.cpp libpshwpc/engines/kernel/counter_layout.hpp \
  libpshwpc/engines/kernel/counters.cpp libpshwpc/engines/kernel/counters.hpp \
  libpshwpc/engines/kernel/kernel_engine.cpp libpshwpc/engines/kernel/kernel_engine.hpp \
  libpshwpc/engines/kernel/perf_event.cpp libpshwpc/engines/kernel/perf_event.hpp \
  libpshwpc/engines/kernel/record_decoder.cpp libpshwpc/engines/kernel/record_decoder.hpp \
  libpshwpc/engines/kernel/record_stream.cpp libpshwpc/engines/kernel/record_stream.hpp \
  libpshwpc/engines/kernel/refusals.cpp libpshwpc/engines/kernel/refusals.hpp \
  libpshwpc/engines/kernel/ring.cpp libpshwpc/engines/kernel/ring.hpp \
  libpshwpc/engines/kernel/samplers.cpp libpshwpc/engines/kernel/samplers.hpp \
  libpshwpc/engines/kernel/thread_counters.cpp libpshwpc/engines/kernel/thread_counters.hpp \
  libpshwpc/engines/papi/event_set.cpp libpshwpc/engines/papi/event_set.hpp \
  libpshwpc/engines/papi/papi_engine.cpp libpshwpc/engines/papi/papi_engine.hpp \
  libpshwpc/engines/samples/address_space.cpp libpshwpc/engines/samples/address_space.hpp \
  libpshwpc/engines/samples/fileless_symbols.cpp libpshwpc/engines/samples/fileless_symbols.hpp \
  libpshwpc/engines/samples/kernel_symbols.cpp libpshwpc/engines/samples/kernel_symbols.hpp \
  libpshwpc/engines/samples/ledger.cpp libpshwpc/engines/samples/ledger.hpp \
  libpshwpc/engines/samples/module_table.cpp libpshwpc/engines/samples/module_table.hpp \
  libpshwpc/engines/samples/records.hpp \
  libpshwpc/engines/session.cpp libpshwpc/engines/session.hpp \
  libpshwpc/engines/simulated/cache_geometry.cpp libpshwpc/engines/simulated/cache_geometry.hpp \
  libpshwpc/engines/simulated/callgrind_reader.cpp \
  libpshwpc/engines/simulated/callgrind_reader.hpp \
  libpshwpc/engines/simulated/dump_directory.cpp libpshwpc/engines/simulated/dump_directory.hpp \
  libpshwpc/engines/simulated/simulated_engine.cpp \
  libpshwpc/engines/simulated/simulated_engine.hpp \
  libpshwpc/engines/simulated/valgrind_limits.cpp libpshwpc/engines/simulated/valgrind_limits.hpp \
  libpshwpc/engines/stacks/frame_rules.cpp libpshwpc/engines/stacks/frame_rules.hpp \
  libpshwpc/engines/stacks/snapshot.hpp \
  libpshwpc/engines/stacks/unwinder.cpp libpshwpc/engines/stacks/unwinder.hpp \
  libpshwpc/engines/timer/channel.h \
  libpshwpc/engines/timer/channel_reader.cpp libpshwpc/engines/timer/channel_reader.hpp \
  libpshwpc/engines/timer/timer_engine.cpp libpshwpc/engines/timer/timer_engine.hpp \
  libpshwpc/events/papi_library.cpp libpshwpc/events/papi_library.hpp \
  libpshwpc/events/perf_names.cpp libpshwpc/events/perf_names.hpp \
  libpshwpc/events/pfm_library.cpp libpshwpc/events/pfm_library.hpp \
  libpshwpc/events/resolver.cpp libpshwpc/events/resolver.hpp \
  libpshwpc/events/route.hpp \
  libpshwpc/events/weights.cpp libpshwpc/events/weights.hpp \
  libpshwpc/guests/board.cpp libpshwpc/guests/board.hpp \
  libpshwpc/guests/call_reader.cpp libpshwpc/guests/call_reader.hpp \
  libpshwpc/guests/guests.cpp libpshwpc/guests/guests.hpp \
  libpshwpc/guests/layout.hpp \
  libpshwpc/guests/region_reader.cpp libpshwpc/guests/region_reader.hpp \
  libpshwpc/guests/thread_events.cpp libpshwpc/guests/thread_events.hpp \
  libpshwpc/machine/core_pmus.cpp libpshwpc/machine/core_pmus.hpp \
  libpshwpc/machine/elf_file.cpp libpshwpc/machine/elf_file.hpp \
  libpshwpc/machine/launcher.cpp libpshwpc/machine/launcher.hpp \
  libpshwpc/machine/machine_info.cpp libpshwpc/machine/machine_info.hpp \
  libpshwpc/machine/process_info.cpp libpshwpc/machine/process_info.hpp \
  libpshwpc/output/execution.cpp libpshwpc/output/execution.hpp \
  libpshwpc/output/format.cpp libpshwpc/output/format.hpp \
  libpshwpc/output/report_names.cpp libpshwpc/output/report_names.hpp \
  libpshwpc/output/report_text.cpp libpshwpc/output/report_text.hpp \
  libpshwpc/output/reports.cpp libpshwpc/output/reports.hpp \
  libpshwpc/plan/capabilities.hpp \
  libpshwpc/plan/measurement.cpp \
  libpshwpc/plan/plan.cpp libpshwpc/plan/plan.hpp \
  libpshwpc/plan/planner.cpp libpshwpc/plan/planner.hpp \
  libpshwpc/plan/simulation.cpp \
  libpshwpc/plan/this_machine.cpp libpshwpc/plan/this_machine.hpp \
  libpshwpc/plan/wanted.hpp \
  libpshwpc/versions.cpp libpshwpc/versions.hpp
libpshwpc_libcore_la_LIBADD = $(PAPI_LIBS) $(PFM_LIBS) $(DW_LIBS) $(ELF_LIBS)

agentdir = $(pkglibdir)
agent_LTLIBRARIES = libpshwpc/timer-agent.la
libpshwpc_timer_agent_la_SOURCES = \
  libpshwpc/engines/timer/agent/agent.c libpshwpc/engines/timer/agent/agent.h \
  libpshwpc/engines/timer/agent/mappings.c \
  libpshwpc/engines/timer/agent/queue.c \
  libpshwpc/engines/timer/agent/signals.c \
  libpshwpc/engines/timer/agent/stacks.c \
  libpshwpc/engines/timer/agent/timers.c
libpshwpc_timer_agent_la_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE
libpshwpc_timer_agent_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libpshwpc_timer_agent_la_LDFLAGS = -module -avoid-version -Wl,-z,now -Wl,--as-needed
libpshwpc_timer_agent_la_LIBADD = -ldl -lpthread
