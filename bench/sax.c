/* The floor for reading reports: libxml2's SAX parser, counting elements and doing nothing else.
 * Usage: sax FILE... */
#include <libxml/parser.h>
#include <stdio.h>

static long elements;

static void count(void* data, const xmlChar* name, const xmlChar* prefix, const xmlChar* uri) {
  (void)data, (void)name, (void)prefix, (void)uri;
  ++elements;
}

int main(int argc, char** argv) {
  xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC, .endElementNs = count};
  for (int i = 1; i < argc; ++i) {
    if (xmlSAXUserParseFile(&handler, NULL, argv[i]) != 0) return 1;
  }
  printf("%ld\n", elements);
  return 0;
}
