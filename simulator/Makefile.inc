# The tool has no libc, so it takes none of the user's flags: no sanitizer or hardening would link.
# It is built where the tools of a build tree look for it.
if BUILD_SIMULATOR
simulatordir = $(agentdir)/simulator
simulator_built = lib/pskit/simulator
simulator_tool = pskit-$(VALGRIND_ARCH)-linux
simulator_preload = vgpreload_core-$(VALGRIND_ARCH)-linux.so
simulator_SCRIPTS = $(simulator_built)/launcher $(simulator_built)/$(simulator_tool)
simulator_DATA = $(simulator_built)/$(simulator_preload)

simulator_channel = $(srcdir)/libpsmeasure/record/sources/simulated/channel.h \
  $(srcdir)/libpsmeasure/record/data/heap_map.h
simulator_headers = $(simulator_channel) $(wildcard $(srcdir)/simulator/*/*.h)
simulator_objects = $(patsubst $(srcdir)/%.c,%.o,$(wildcard $(srcdir)/simulator/tool/*.c))
if SIMULATOR_ON_X86
simulator_objects += simulator/tool/replay-avx2.o
endif
simulator_compile = $(MKDIR_P) $(@D) && $(CC) -std=gnu17 -O2 -g $(WARNING_FLAGS) -I$(srcdir)
simulator_tool_flags = $(VALGRIND_CFLAGS) -DVGO_linux=1 -DVGA_$(VALGRIND_ARCH)=1 \
  -DVGP_$(VALGRIND_ARCH)_linux=1 -DVGPV_$(VALGRIND_ARCH)_linux_vanilla=1 \
  -fno-strict-aliasing -fno-builtin -fno-stack-protector -fno-pie -fno-sanitize=all -U_FORTIFY_SOURCE

simulator/tool/%.o: $(srcdir)/simulator/tool/%.c $(simulator_headers)
	$(AM_V_CC)$(simulator_compile) $(simulator_tool_flags) -c -o $@ $<

simulator/tool/%-avx2.o: $(srcdir)/simulator/tool/%.c $(simulator_headers)
	$(AM_V_CC)$(simulator_compile) $(simulator_tool_flags) -mavx2 -c -o $@ $<

$(simulator_built)/$(simulator_tool): $(simulator_objects)
	$(AM_V_CCLD)$(simulator_compile) -static -no-pie -nodefaultlibs -nostartfiles -u _start \
	  -Wl,-Ttext-segment=$(VALGRIND_ADDRESS) -Wl,--wrap=vgPlain_di_notify_mmap \
	  -o $@ $(simulator_objects) $(VALGRIND_LIBS)

$(simulator_built)/launcher: $(srcdir)/simulator/launcher.c $(simulator_channel)
	$(AM_V_CCLD)$(simulator_compile) -DPSKIT_TOOL_NAME='"$(simulator_tool)"' -o $@ $<

# A copy, since the tool holds the core of this very Valgrind.
$(simulator_built)/$(simulator_preload): $(VALGRIND_PRELOAD)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $(VALGRIND_PRELOAD) $@

CLEANFILES += $(simulator_objects)
endif
