/* Compresses and expands a made-up log at several levels. */
#include <stdio.h>
#include <string.h>
#include <zstd.h>

static char text[1 << 20], packed[1 << 21], plain[1 << 20];

int main(void) {
  static const char *words[] = {"open", "close", "request", "timeout", "user", "cache", "miss", "retry", "disk", "ok"};
  unsigned state = 1;
  size_t size = 0;
  while (size < sizeof text - 100) {
    state = state * 1664525 + 1013904223;
    size += sprintf(text + size, "%zu %s %s id=%u%s", size / 300, words[(state >> 8) % 10], words[(state >> 16) % 7],
                    (state >> 12) % (state >> 30 ? 90 : 70000), state >> 29 ? "\n" : " failed, will try again\n");
  }
  for (int level = 1; level < 18; level += 2) {
    size_t part = level < 10 ? size : size / 16;
    size_t length = ZSTD_compress(packed, sizeof packed, text, part, level);
    if (ZSTD_decompress(plain, sizeof plain, packed, length) != part || memcmp(plain, text, part)) return 1;
    printf("%d %zu\n", level, length);
  }
}
