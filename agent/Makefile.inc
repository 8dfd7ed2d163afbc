# Not under libdir, whose name varies: the tools find it relative to themselves.
agentdir = $(exec_prefix)/lib/pskit
agent_LTLIBRARIES = agent/timer-agent.la
agent_timer_agent_la_SOURCES = \
  agent/agent.c agent/agent.h \
  agent/alternate_stack.c \
  agent/mappings.c \
  agent/queue.c \
  agent/signals.c \
  agent/stacks.c \
  agent/timers.c
agent_timer_agent_la_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE
agent_timer_agent_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
agent_timer_agent_la_LDFLAGS = -module -avoid-version -Wl,-z,now -Wl,--as-needed
agent_timer_agent_la_LIBADD = -ldl -lpthread
