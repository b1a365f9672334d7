#include "pricing.h"

// Counts the orders that someone should look at before they ship: those far above the running average,
// and large ones for a round sum.
size_t count_suspicious(const Order* orders, size_t count) {
  size_t suspicious = 0;
  int64_t average = orders[0].total;
  for (size_t i = 0; i < count; i++) {
    const int64_t total = orders[i].total;
    if (total > 3 * average) {
      suspicious++;
    } else if (total > average && total % 1000 == 0) {
      suspicious++;
    }
    average += (total - average) / 16;
  }
  return suspicious;
}

void generate_orders(Order* orders, size_t count) {
  uint64_t state = 0x2545f4914f6cdd1d;
  for (size_t i = 0; i < count; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    orders[i].customer = 1 + state % 3000;
    orders[i].quantity = 1 + (state >> 20) % 40;
    orders[i].unit_price = 99 + (state >> 40) % 5000;
  }
}
