// A short program with stages that load the processor in different ways, so that a busy machine slows them unequally.
// EXTRA_PERCENT adds that much work to `hash_words`, which is about a third of the whole.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

#ifndef ROUNDS
#define ROUNDS 40
#endif

#define STAGE __attribute__((noipa, aligned(64)))
enum { WORDS = 1 << 18 };
static uint32_t words[WORDS], scratch[WORDS];

STAGE static void fill_words(uint32_t seed) {
  for (int i = 0; i < WORDS; i++) words[i] = seed = seed * 1664525 + 1013904223;
}

STAGE static uint64_t hash_words(int count) {
  uint64_t hash = 0;
  for (int i = 0; i < count; i++) {
    hash = (hash ^ words[i % WORDS]) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

STAGE static uint64_t chase_links(int count) {
  uint32_t at = 0;
  for (int i = 0; i < count; i++) at = ((words[at] >> 9) + i) % WORDS;
  return at;
}

STAGE static uint64_t count_steps(int count) {
  uint64_t steps = 0;
  for (int i = 0; i < count; i++) {
    for (uint32_t n = words[i] >> 28; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  }
  return steps;
}

STAGE static uint64_t sum_roots(int count) {
  double sum = 1;
  for (int i = 0; i < count; i++) sum = (sum + words[i] / sum) / 2;
  return sum;
}

STAGE static int compare_words(const void* a, const void* b) {
  return (*(const uint32_t*)a > *(const uint32_t*)b) - (*(const uint32_t*)a < *(const uint32_t*)b);
}

int main(void) {
  uint64_t result = 0;
  for (int round = 0; round < ROUNDS; round++) {
    fill_words(round);
    result += hash_words(7000 * (100 + EXTRA_PERCENT));
    result += chase_links(60000) + count_steps(25000) + sum_roots(60000);
    memcpy(scratch, words, sizeof words);
    qsort(scratch, 5000, sizeof *scratch, compare_words);
    result += scratch[0];
  }
  printf("%llu\n", (unsigned long long)result);
}
