noinst_LTLIBRARIES += libpshwpc/libcore.la

nodist_libpshwpc_libcore_la_SOURCES = \
  unity/libpshwpc-config.cpp \
  unity/libpshwpc-engines.cpp \
  unity/libpshwpc-engines-kernel.cpp \
  unity/libpshwpc-engines-papi.cpp \
  unity/libpshwpc-engines-samples.cpp \
  unity/libpshwpc-engines-simulated.cpp \
  unity/libpshwpc-engines-stacks.cpp \
  unity/libpshwpc-engines-timer.cpp \
  unity/libpshwpc-events.cpp \
  unity/libpshwpc-guests.cpp \
  unity/libpshwpc-machine.cpp \
  unity/libpshwpc-output.cpp \
  unity/libpshwpc-plan.cpp
libpshwpc_libcore_la_LIBADD = $(ELF_LIBS) -ldl

# Not under libdir, whose name varies: the tools find it relative to themselves.
agentdir = $(exec_prefix)/lib/pskit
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
