HTML_STYLE_FILES = \
  psprocess/html/styles/theme.css \
  psprocess/html/styles/layout.css \
  psprocess/html/styles/tables.css \
  psprocess/html/styles/charts.css \
  psprocess/html/styles/timeline.css \
  psprocess/html/styles/listing.css

# They become one module, in this order; main.js starts the page, so it is the last.
HTML_SCRIPT_FILES = \
  psprocess/html/scripts/data.js \
  psprocess/html/scripts/dom.js \
  psprocess/html/scripts/numbers.js \
  psprocess/html/scripts/names.js \
  psprocess/html/scripts/route.js \
  psprocess/html/scripts/table.js \
  psprocess/html/scripts/columns.js \
  psprocess/html/scripts/objects.js \
  psprocess/html/scripts/profile_tables.js \
  psprocess/html/scripts/flame_tree.js \
  psprocess/html/scripts/flame_graph.js \
  psprocess/html/scripts/flame_views.js \
  psprocess/html/scripts/selection.js \
  psprocess/html/scripts/strips.js \
  psprocess/html/scripts/timeline.js \
  psprocess/html/scripts/waiting.js \
  psprocess/html/scripts/listing.js \
  psprocess/html/scripts/function_view.js \
  psprocess/html/scripts/counts.js \
  psprocess/html/scripts/regions.js \
  psprocess/html/scripts/spread.js \
  psprocess/html/scripts/comparison.js \
  psprocess/html/scripts/provenance.js \
  psprocess/html/scripts/summary.js \
  psprocess/html/scripts/overview.js \
  psprocess/html/scripts/theme.js \
  psprocess/html/scripts/main.js

HTML_PAGE_FILES = psprocess/html/embed.awk psprocess/html/page.html \
  $(HTML_STYLE_FILES) $(HTML_SCRIPT_FILES)

unity/empty_page.cpp: $(HTML_PAGE_FILES) psprocess/html/Makefile.inc
	$(AM_V_GEN)$(MKDIR_P) unity && \
	  (cd $(srcdir) && LC_ALL=C $(AWK) -f psprocess/html/embed.awk -v styles='$(HTML_STYLE_FILES)' \
	    -v scripts='$(HTML_SCRIPT_FILES)' psprocess/html/page.html) >$@.new && mv $@.new $@

nodist_psprocess_libpsprocess_la_SOURCES += unity/empty_page.cpp unity/psprocess-html.cpp
