/* Parses a made-up catalogue as XML and as HTML, queries it, and writes it out. */
#include <libxml/HTMLparser.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <stdio.h>

static char text[1 << 20];

int main(void) {
  static const char *kinds[] = {"book", "map", "caf\xc3\xa9 table", "lamp &amp; shade", "chair"};
  static const char *queries[] = {"count(//li[b > 500])", "sum(//li[@class='map']/b)", "count(//i[contains(., '7')])"};
  unsigned state = 1;
  int size = sprintf(text, "<html><body><ul>\n");
  for (int n = 0; size < (int)sizeof text - 300; n++) {
    state = state * 1664525 + 1013904223;
    size += sprintf(text + size, "  <li title=\"n%d\" class=\"%s\"><b>%u</b> <i>from shelf %u</i>%s</li>\n", n,
                    kinds[(state >> 8) % 5], (state >> 12) % 1000, state >> 24, state >> 29 ? "" : "<!-- sold -->");
  }
  size += sprintf(text + size, "</ul></body></html>\n");
  xmlDocPtr documents[] = {xmlReadMemory(text, size, "a.xml", NULL, 0), htmlReadMemory(text, size, "a.html", "UTF-8", 0)};
  for (int d = 0; d < 2; d++) {
    xmlXPathContextPtr context = xmlXPathNewContext(documents[d]);
    for (int q = 0; q < 3; q++) printf("%.0f\n", xmlXPathEvalExpression((const xmlChar *)queries[q], context)->floatval);
    xmlChar *written;
    xmlDocDumpMemory(documents[d], &written, &size);
    printf("%d\n", size);
    xmlFreeDoc(documents[d]);
  }
}
