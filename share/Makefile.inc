presetsdir = $(pkgdatadir)/xml/presets
dist_presets_DATA = \
  share/xml/presets/branch.xml \
  share/xml/presets/cache.xml \
  share/xml/presets/default.xml \
  share/xml/presets/flops.xml \
  share/xml/presets/ipc.xml \
  share/xml/presets/itimer.xml \
  share/xml/presets/l2demand.xml \
  share/xml/presets/l2miss.xml \
  share/xml/presets/pagefaults.xml \
  share/xml/presets/papi_profile_cycles.xml \
  share/xml/presets/profile.xml \
  share/xml/presets/roofline.xml \
  share/xml/presets/tlb.xml \
  share/xml/presets/wallclock.xml

tablesdir = $(pkgdatadir)/xml/data
dist_tables_DATA = share/xml/data/events.xml share/xml/data/metrics.xml

schemasdir = $(pkgdatadir)/xml/schemas
dist_schemas_DATA = \
  share/xml/schemas/budget.xsd \
  share/xml/schemas/config.xsd \
  share/xml/schemas/pskit.xsd \
  share/xml/schemas/report.xsd

EXTRA_DIST += share/cmake share/completion share/environment share/man
dist_doc_DATA = README.md
install-data-local:
	for page in $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/images/*)); do \
	  $(MKDIR_P) "$(DESTDIR)$(docdir)/$${page%/*}" && \
	  $(INSTALL_DATA) $(srcdir)/$$page '$(DESTDIR)$(docdir)'/$$page || exit; done
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	for tool in $(notdir $(bin_PROGRAMS)); do \
	  $(INSTALL_DATA) $(srcdir)/share/completion/pskit '$(DESTDIR)$(completiondir)'/$$tool || exit; done
uninstall-local:
	rm -rf '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(agentdir)/conda'
	for tool in $(notdir $(bin_PROGRAMS)); do rm -f '$(DESTDIR)$(completiondir)'/$$tool; done
completiondir = $(datadir)/bash-completion/completions

cmakedir = $(libdir)/cmake/pshwpc
cmake_DATA = pshwpcConfig.cmake pshwpcConfigVersion.cmake

# They are sourced, not run.
psenvdir = $(bindir)
psenv_DATA = psenv.sh psenv.csh
moduledir = $(datadir)/modulefiles/pskit
module_DATA = modulefiles/$(PACKAGE_VERSION)

# Each finds the other folders from its own, so that a prefix can be moved.
relative = $$(realpath -ms --relative-to='$(1)' '$(2)')
FILL_IN = sed -e 's|@version[@]|$(PACKAGE_VERSION)|' -e 's|@prefix[@]|$(prefix)|' \
  -e "s|@lib_to_include[@]|$(call relative,$(libdir),$(includedir))|" \
  -e "s|@module_to_prefix[@]|$(call relative,$(moduledir),$(prefix))|" \
  -e "s|@bin_to_prefix[@]|$(call relative,$(bindir),$(prefix))|" \
  -e "s|@bin[@]|$(call relative,$(prefix),$(bindir))|" \
  -e "s|@lib[@]|$(call relative,$(prefix),$(libdir))|g" \
  -e "s|@include[@]|$(call relative,$(prefix),$(includedir))|" \
  -e "s|@man[@]|$(call relative,$(prefix),$(mandir))|"
CLEANFILES += $(cmake_DATA) $(psenv_DATA) $(module_DATA)
%.cmake: share/cmake/%.cmake.in Makefile
	$(AM_V_GEN)$(FILL_IN) $< >$@
psenv.%: share/environment/psenv.%.in Makefile
	$(AM_V_GEN)$(FILL_IN) $< >$@
modulefiles/%: share/environment/module.in Makefile
	$(AM_V_GEN)$(MKDIR_P) modulefiles && $(FILL_IN) $< >$@

# From each tool's --help, so the two cannot disagree.
if HAVE_HELP2MAN
man1_MANS = psrun.1 psinv.1
if BUILD_PSPROCESS
man1_MANS += psprocess.1
endif
endif
CLEANFILES += psrun.1 psinv.1 psprocess.1
%.1: bin/% share/man/%.h2m
	$(AM_V_GEN)$(HELP2MAN) --no-info --source=pskit --version-string=$(PACKAGE_VERSION) \
	  --include=$(srcdir)/share/man/$*.h2m --output=$@ $<
