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

# These two replace malloc and new. With an unwinder of its own, the heap agent never waits for a
# lock that the program holds while it allocates.
agent_LTLIBRARIES += agent/heap-agent.la agent/new-agent.la
HEAP_AGENT_FLAGS = -fvisibility=hidden -fno-builtin -fno-plt -fexceptions

agent_heap_agent_la_SOURCES = \
  agent/heap/allocator.c \
  agent/heap/blocks.c \
  agent/heap/heap.h \
  agent/heap/owners.c \
  agent/heap/peaks.c \
  agent/heap/process.c \
  agent/heap/sites.c
agent_heap_agent_la_CPPFLAGS = $(agent_timer_agent_la_CPPFLAGS)
agent_heap_agent_la_CFLAGS = $(AM_CFLAGS) $(HEAP_AGENT_FLAGS)
agent_heap_agent_la_LDFLAGS = $(agent_timer_agent_la_LDFLAGS) -Wc,-static-libgcc
agent_heap_agent_la_LIBADD = -ldl -lpthread

agent_new_agent_la_SOURCES = agent/heap/operator_new.c
agent_new_agent_la_CPPFLAGS = $(agent_timer_agent_la_CPPFLAGS)
agent_new_agent_la_CFLAGS = $(AM_CFLAGS) $(HEAP_AGENT_FLAGS)
agent_new_agent_la_LDFLAGS = $(agent_timer_agent_la_LDFLAGS)
agent_new_agent_la_LIBADD = -ldl
