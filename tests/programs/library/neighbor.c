/* Uses PAPI and libxml2 before, during and after the library. */
#include <libxml/parser.h>
#include <papi.h>

#include "check.h"

static void use_xml(void) {
  xmlDoc* document = xmlReadMemory("<a/>", 4, NULL, NULL, 0);
  EXPECT(document != NULL && xmlDocGetRootElement(document)->name[0] == 'a', 1);
  xmlFreeDoc(document);
  xmlCleanupParser();
}

/* Returns an event set that is running, or PAPI_NULL where PAPI can count nothing. */
static int start_papi(void) {
  int set = PAPI_NULL;
  EXPECT(PAPI_is_initialized(), PAPI_NOT_INITED);
  EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
  OK(PAPI_create_eventset(&set));
  if (PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK) return PAPI_NULL;
  OK(PAPI_start(set));
  return set;
}

static void stop_papi(int set) {
  long long count = -1;
  EXPECT(PAPI_is_initialized() != PAPI_NOT_INITED, 1);
  if (set != PAPI_NULL) OK(PAPI_stop(set, &count));
  printf("%lld\n", count);
  PAPI_shutdown();
}

int main(void) {
  use_xml();
  OK(ps_hwpc_init());
  OK(ps_hwpc_start());
  int set = start_papi();
  take_faults(3000);
  stop_papi(set);
  use_xml();
  OK(ps_hwpc_stop("first.xml"));
  OK(ps_hwpc_shutdown());

  set = start_papi();
  fault_in_region("beside", 3000);
  stop_papi(set);

  OK(ps_hwpc_init());
  OK(ps_hwpc_start());
  OK(ps_hwpc_stop("second.xml"));
  use_xml();
  return 0;
}
