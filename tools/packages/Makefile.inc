# An empty program that links what pskit loads lazily, to show packaging tools that it is needed.
CLEANFILES += lazy-libraries
lazy-libraries: Makefile
	$(AM_V_GEN)echo 'int main(void) { return 0; }' | \
	  $(CC) $(LDFLAGS) -o $@ -x c - -Wl,--no-as-needed $(XML_LIBS) $(ELF_LIBS) \
	    $(PAPI_LIBS) $(PFM_LIBS) $(DW_LIBS) $(CAPSTONE_LIBS)

# A build with conda-forge's packages needs no activated environment, and installs what it uses of them.
if WITH_CONDA
export PATH := $(CONDA_DIR)/tools/bin:$(PATH)
export PKG_CONFIG_PATH
BUNDLE_RUN_PATH = -Wl,-rpath,'$$ORIGIN/../lib/pskit/conda'

# psrun finds it where build/bin is in PATH.
noinst_SCRIPTS = bin/valgrind
CLEANFILES += bin/valgrind
bin/valgrind:
	@$(MKDIR_P) bin && $(LN_S) -f '$(CONDA_DIR)/tools/bin/valgrind' $@

install-data-hook: lazy-libraries
	$(srcdir)/tools/packages/bundle '$(CONDA_DIR)' '$(DESTDIR)$(agentdir)/conda' \
	  lazy-libraries $(bin_PROGRAMS) libpshwpc/.libs/libpshwpc.so
endif
